//! `runner dashboard`: who may read what, and that what it has read earlier never goes stale.
//! `tests/pages/` opens its pages in a browser.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::symlink;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::{Ran, Running, Sandbox, wait_for};

pub(crate) struct Dashboard {
    running: Running,
    said: String,
    host: String,
    token: String,
}

struct Reply {
    status: u16,
    /// In lower case.
    headers: String,
    body: String,
}

impl Dashboard {
    pub(crate) fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut command = sandbox.command(&format!("dashboard --json {flags}"));
        let running = Running::start(command.stdout(File::create(sandbox.path("said")).unwrap()));
        wait_for(|| sandbox.read("said").ends_with('\n'));
        let line: Value = serde_json::from_str(&sandbox.read("said")).unwrap();
        assert_eq!(line["type"], "dashboard");
        let parts: Vec<_> = line["url"].as_str().unwrap().split('/').collect();
        Self { running, said: sandbox.read("said"), host: parts[2].into(), token: parts[3].into() }
    }

    pub(crate) fn stop(self) -> Ran {
        self.running.signal(Signal::TERM);
        Ran { stdout: self.said, ..self.running.finish().exits(143) }
    }

    /// `head` is the request's line and headers.
    fn send(&self, head: &str) -> Reply {
        let (mut stream, mut bytes) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        write!(stream, "{head}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_end(&mut bytes).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let (headers, body) = text.split_once("\r\n\r\n").unwrap();
        Reply {
            status: headers[9..12].parse().unwrap(),
            headers: headers.to_lowercase(),
            body: body.into(),
        }
    }

    fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path} HTTP/1.1\r\nHost: {}", self.host))
    }

    fn json(&self, route: &str) -> Value {
        serde_json::from_str(&self.get(&format!("/{}/{route}", self.token)).body).unwrap()
    }

    fn view(&self, words: &str) -> Value {
        self.json(&format!("view?{words}"))["view"].clone()
    }

    /// Every view of the contest, without the addresses, which differ from server to server.
    fn everything(&self) -> String {
        let steps = self.json("view?tasks")["header"]["steps"].clone();
        let views = ["overview", "runs", "compare", "tasks", "task&0.txt", "task&1.txt"];
        let all = json!([steps, views.map(|words| self.view(words))]).to_string();
        regex::Regex::new("/asset/[0-9a-f]+").unwrap().replace_all(&all, "").into()
    }
}

fn contest(keys: &str) -> Sandbox {
    let sandbox =
        Sandbox::with_heuristic_contest(&["1", "2", "3"], &format!("goal = 'max'\n{keys}"));
    sandbox.solve_with("read n; echo secret $n >&2; echo 1$n", "--name first").exits(0);
    sandbox
}

#[test]
fn it_needs_its_token_and_a_loopback_host_and_takes_no_writes() {
    let sandbox = contest("");
    let before = sandbox.run("history --json").stdout;
    let (dashboard, other) = (Dashboard::start(&sandbox, ""), Dashboard::start(&sandbox, ""));
    let Dashboard { host, token, .. } = &dashboard;
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32 && *token != other.token);

    let page = dashboard.get(&format!("/{token}/"));
    assert!(page.status == 200 && page.headers.contains("referrer-policy: no-referrer"));
    assert!(
        page.headers.contains("frame-ancestors 'none'") && !page.headers.contains("allow-origin")
    );
    for start in ["", "/", &format!("/{}", other.token), &format!("/{}", &token[1..])] {
        for route in ["/", "/view?tasks", "/live", "/replay?x"] {
            let reply = dashboard.get(&format!("{start}{route}"));
            assert!(reply.status == 403 && !reply.body.contains(token), "{start}{route}");
        }
    }
    let with = |method: &str, headers: &str| {
        dashboard.send(&format!("{method} /{token}/view?tasks HTTP/1.1{headers}")).status
    };
    let own = format!("\r\nHost: {host}");
    assert_eq!([with("GET", &own), with("GET", "\r\nHost: localhost:1234")], [200, 200]);
    for headers in ["", "\r\nHost: example.test", &format!("{own}\r\nHost: example.test")] {
        assert_eq!(with("GET", headers), 403, "{headers}");
    }
    assert_eq!(["POST", "PUT", "DELETE"].map(|method| with(method, &own)), [405; 3]);

    dashboard.stop();
    assert_eq!(sandbox.run("history --json").stdout, before);
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_loopback_alone_and_on_the_port_that_it_is_given() {
    let sandbox = Sandbox::with_corridors(&["tasks/a.desc"]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    sandbox.run(&format!("dashboard --port {port}")).exits(2).warns(&format!("port {port}"));
    drop(taken);
    let dashboard = Dashboard::start(&sandbox, &format!("--port {port}"));
    assert_eq!(dashboard.host, format!("127.0.0.1:{port}"));
    let sockets = ["tcp", "tcp6"].map(|it| fs::read_to_string(format!("/proc/net/{it}")));
    let rows = sockets.iter().flatten().flat_map(|table| table.lines());
    let rows = rows.map(|row| row.split_whitespace().collect::<Vec<_>>());
    let listening = rows.filter(|row| row[3] == "0A" && row[1].ends_with(&format!(":{port:04X}")));
    assert_eq!(Vec::from_iter(listening.map(|row| row[1])), [format!("0100007F:{port:04X}")]);
    assert_eq!(dashboard.view("tasks")["rows"][0]["state"], "no answer");
    assert!(!sandbox.exists("tasks/.runner"), "it must leave the store alone");
}

#[test]
fn the_key_of_a_picture_or_a_visualiser_opens_nothing_else() {
    let sandbox = contest("picture = 'out.svg'\nvisualiser = 'vis/index.html'");
    sandbox.write("vis.sh", "read a < $1; echo \"<svg>$a</svg>\" > out.svg; echo Score = $a");
    let page = "<!DOCTYPE html><script src='//cdn.example.test/1.9/lib.js'></script>";
    for (file, text) in [("vis/index.html", page), ("vis/lib.js", "1"), ("secret.js", "secret")] {
        sandbox.write(file, text);
    }
    ["vis/notes.txt", "vis/.hidden/a.js"].iter().for_each(|file| sandbox.write(file, "secret"));
    symlink("../secret.js", sandbox.path("vis/link.js")).unwrap();
    let dashboard = Dashboard::start(&sandbox, "");
    let [task, other] = ["task&0.txt", "task&1.txt"].map(|words| dashboard.view(words));
    let [picture, other, folder] =
        [&task["kept"]["picture"], &other["kept"]["picture"], &task["visualiser"]]
            .map(|it| it.as_str().unwrap());
    let [drawn, visualiser] = [picture, folder].map(|address| dashboard.get(address));
    for seen in [picture, folder, &drawn.headers, &visualiser.headers, &visualiser.body] {
        assert!(!seen.contains(&dashboard.token), "{seen}");
    }
    assert_eq!(drawn.body, "<svg>11</svg>\n");
    assert!(drawn.headers.contains("policy: sandbox; default-src 'none'"));
    assert!(
        visualiser.headers.contains(&format!("default-src http://{}{folder} ", dashboard.host))
    );
    assert!(visualiser.headers.contains("sandbox allow-scripts allow-downloads;"));
    assert!(
        visualiser.body.starts_with("<!DOCTYPE html><script>")
            && visualiser.body.contains("src='lib.js'")
    );

    let ((path, _), (_, query)) =
        (picture.split_once('?').unwrap(), other.split_once('?').unwrap());
    let keys = [path, folder].map(|address| address.split('/').nth(2).unwrap());
    for key in keys {
        for address in [format!("/asset/{key}?{query}"), format!("/{key}/view?tasks")] {
            assert_eq!(dashboard.get(&address).status, 403, "{address}");
        }
    }
    assert_eq!(dashboard.get(&format!("/visualiser/{}/", keys[0])).status, 403);
    assert_eq!(dashboard.get(&format!("{folder}lib.js")).body, "1");
    let outside = sandbox.path("secret.js").display().to_string();
    for file in
        ["../secret.js", "%2e%2e%2fsecret.js", &outside, "link.js", "notes.txt", ".hidden/a.js"]
    {
        let reply = dashboard.get(&format!("{folder}{file}"));
        assert!(reply.status == 404 && !reply.body.contains("secret"), "{file}");
    }
}

#[test]
fn a_visualiser_must_be_a_saved_page_in_a_folder_of_its_own() {
    for (value, cause) in
        [("vis.html", "a folder of its own"), ("https://a.test/v.html", "a saved .html")]
    {
        let keys = format!("goal = 'max'\nvisualiser = '{value}'");
        Sandbox::with_heuristic_contest(&["1"], &keys)
            .run("scores")
            .exits(2)
            .warns("line 9")
            .warns(cause);
    }
}

#[test]
fn after_any_change_it_shows_what_a_new_one_does() {
    let sandbox = contest("total = 'rank'");
    fs::create_dir_all(sandbox.path("in/more/empty")).unwrap();
    let dashboard = Dashboard::start(&sandbox, "");
    let changes: [(&str, &dyn Fn()); 12] = [
        ("a run", &|| drop(sandbox.solve_with("read n; echo $((n == 2 ? 5 : 20))", ""))),
        ("a pin", &|| drop(sandbox.run("pin first --note kept").exits(0))),
        ("a merge", &|| {
            sandbox.write("theirs/1.txt.sol", "70");
            sandbox.run("merge theirs").exits(0);
        }),
        ("a try", &|| drop(sandbox.run("try 2").exits(0))),
        ("a spoilt answer", &|| sandbox.write("best/0.txt.sol", "spoilt")),
        ("a deleted answer", &|| fs::remove_file(sandbox.path("best/2.txt.sol")).unwrap()),
        ("an edited task", &|| sandbox.write("in/1.txt", "9")),
        ("a new task", &|| sandbox.write("in/3.txt", "4")),
        ("a task in an empty folder", &|| sandbox.write("in/more/empty/4.txt", "5")),
        ("a goal", &|| sandbox.reconfigure("'max'", "'min'")),
        ("a judge", &|| sandbox.write("vis.sh", "read a < $1; echo Score = 7$a")),
        ("a missing judge", &|| fs::remove_file(sandbox.path("vis.sh")).unwrap()),
    ];
    let mut before = dashboard.everything();
    for (what, change) in changes {
        let version = dashboard.json("view?tasks")["version"].as_u64();
        change();
        wait_for(|| dashboard.json("live")["version"].as_u64() > version);
        let now = dashboard.everything();
        assert!(
            now != before && now == Dashboard::start(&sandbox, "").everything(),
            "{what}: {now}"
        );
        before = now;
    }
    sandbox.write("runner.toml", "directory = ");
    assert!(dashboard.json("view?tasks")["error"].as_str().unwrap().contains("runner.toml"));
}

#[test]
fn it_follows_a_run_from_the_first_trial_to_a_kill() {
    let sandbox = Sandbox::with_heuristic_contest(&["1", "2", "3"], "goal = 'max'");
    sandbox.write("solver.sh", "read n; until [ -e go-$n ]; do sleep 0.02; done; echo 1$n");
    let dashboard = Dashboard::start(&sandbox, "");
    let running = sandbox.start("--cores 3");
    let revisions =
        || ["0", "1"].map(|it| dashboard.json(&format!("live?{it}.txt"))["revision"].clone());
    let [_, untouched] = revisions();
    for (count, task) in [(1, "go-1"), (2, "go-2")] {
        sandbox.write(task, "");
        wait_for(|| dashboard.view("runs")["items"][0]["runs"][0]["tasks"] == count);
        assert_eq!(revisions()[1] == untouched, count == 1, "only its own results are its news");
    }
    assert_eq!(dashboard.json("view?task&0.txt")["revision"], revisions()[0]);
    wait_for(|| dashboard.json("live")["runs"][0]["status"]["results"][1]["own"] == "12");
    assert_eq!(dashboard.everything(), Dashboard::start(&sandbox, "").everything());
    running.signal(Signal::KILL);
    running.finish();
    assert_eq!(dashboard.json("view?tasks")["header"]["steps"][0]["state"], "unfinished");
    assert_eq!(dashboard.json("live")["runs"], json!([]));
}

#[test]
fn each_host_is_shown_while_it_works_and_with_its_trials() {
    let sandbox =
        Sandbox::with_heuristic_contest(&["1", "2"], "goal = 'max'\nsources = ['solver.sh']")
            .with_hosts();
    let go = sandbox.path("go").display().to_string();
    sandbox.write("solver.sh", format!("until [ -e '{go}' ]; do sleep 0.02; done; echo 7"));
    let dashboard = Dashboard::start(&sandbox, "");
    let running = Running::start(&mut sandbox.on_hosts("--hosts 1/alpha,1/beta"));
    wait_for(|| {
        dashboard.view("tasks");
        let hosts = &dashboard.json("live")["runs"][0]["status"]["hosts"];
        [&hosts[0]["name"], &hosts[1]["name"]] == ["alpha", "beta"]
    });
    sandbox.write("go", "");
    running.finish().exits(0);
    let host = &dashboard.view("task&0.txt")["attempts"][0]["host"];
    assert!(host == "alpha" || host == "beta", "{host}");
}

#[test]
fn a_store_whose_tables_come_after_its_file_is_noticed() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], "goal = 'max'");
    sandbox.write("best/.runner/store.db", "");
    // While this is open, a run writes only to the log beside the file.
    let database = sandbox.database("best").unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA user_version").unwrap();
    let dashboard = Dashboard::start(&sandbox, "");
    let _running = sandbox.start_held("--name first", "5");
    assert_eq!(dashboard.json("view?tasks")["header"]["steps"][0]["label"], "first");
}
