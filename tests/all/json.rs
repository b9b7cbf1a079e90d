//! Holds `docs/json.md` to the JSON that the commands print: every line and field that they print
//! is listed there, and every listed one is printed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rustix::process::Signal;
use serde_json::Value;

use crate::common::{CORRIDOR, Ran, Running, Sandbox, in_repository, wait_for};
use crate::dashboard::Dashboard;

/// By a command and a type of line, or by `object` and a path such as `summary.totals`.
type Fields = BTreeMap<(String, String), BTreeSet<String>>;

/// Objects whose keys are the user's own names, letters or verdicts.
const MAPS: &[&str] = &[
    "winner",
    "settings",
    "solvers",
    "results",
    "params",
    "challenger",
    "favourite",
    "importance",
    "data",
    "features",
    "verdicts",
    "bought",
];

fn quoted(cell: &str) -> Vec<String> {
    cell.split('`').skip(1).step_by(2).map(String::from).collect()
}

/// A row of a table has the commands, the types and the fields. One with no command is for objects
/// inside lines. A field such as `summary.totals` stands for all the fields of that object.
fn documented() -> Fields {
    let (page, mut all) =
        (fs::read_to_string(in_repository("docs/json.md")).unwrap(), Fields::new());
    let rows = page.lines().filter(|line| line.starts_with("| `"));
    let rows = rows.map(|row| row.split('|').skip(1).map(quoted).collect::<Vec<_>>());
    let (objects, lines): (Vec<_>, Vec<_>) = rows.partition(|cells| cells[0][0].contains('.'));
    for cells in objects {
        all.extend(
            cells[0]
                .iter()
                .map(|path| (("object".into(), path.clone()), cells[1].iter().cloned().collect())),
        );
    }
    for cells in lines {
        let expand = |field: &String| match field.contains('.') {
            true => all[&("object".into(), field.clone())].clone(),
            false => BTreeSet::from([field.clone()]),
        };
        let fields: BTreeSet<_> = cells[2].iter().flat_map(expand).collect();
        let types = if cells[1].is_empty() { vec![String::new()] } else { cells[1].clone() };
        for (command, line_type) in
            cells[0].iter().flat_map(|it| types.iter().map(move |line| (it, line)))
        {
            all.insert((command.clone(), line_type.clone()), fields.clone());
        }
    }
    all
}

fn add(all: &mut Fields, command: &str, ran: &Ran) {
    assert!(!ran.stdout.is_empty(), "{command}: {ran:?}");
    for line in ran.json() {
        let line_type = line["type"].as_str().unwrap_or_default();
        // Whether a race prints such a line depends on its pace.
        let line_type = if line_type == "racing" { "race" } else { line_type };
        let command = if line_type == "purse" { "--coins" } else { command };
        for (field, value) in line.as_object().unwrap().iter().filter(|it| it.0 != "type") {
            all.entry((command.into(), line_type.into())).or_default().insert(field.clone());
            let values = value.as_array().map_or(std::slice::from_ref(value), |values| values);
            let is_map =
                MAPS.contains(&&**field) && (line_type, &**field) != ("summary", "solvers");
            for object in values.iter().filter_map(Value::as_object).filter(|_| !is_map) {
                let key = ("object".into(), format!("{line_type}.{field}"));
                all.entry(key).or_default().extend(object.keys().cloned());
            }
        }
    }
}

/// Two kinds with a grand total, and a task for which boosters can be bought.
fn contest() -> Sandbox {
    let sandbox = Sandbox::new().with_hosts();
    let kind = |name: &str| {
        format!(
            "[kind.{name}]\ntasks = '*.{name}'\nsolver = 'sh solver.sh {{answer}}'\nsources = ['solver.sh']\n\
             judge = 'sh judge.sh {{answer}}'\nscore = '(\\d+)'\ngoal = 'max'\ntotal = 'sum'\n\
             features = 'N'\nparams.W = {{ default = 5, min = 1, max = 9 }}\n"
        )
    };
    sandbox.write("runner.toml", format!("directory = 'in'\n{}{}", kind("a"), kind("b")));
    sandbox.write("judge.sh", "cat $1");
    let solver = "read n; echo $((n * W)) > $1; echo '[DATA] L = 1' >&2; echo >> calls
        [ -e hold ] && [ $(wc -l < calls) -gt 2 ] && touch held && sleep 600; [ $(wc -l < calls) != 1 ]";
    sandbox.write("solver.sh", format!("cd '{}'\n{solver}", sandbox.path("").display()));
    fs::copy("/bin/cat", sandbox.path("cat")).unwrap();
    for (task, text) in
        [("in/1.a", "1"), ("in/2.b", "2"), ("in/3.a", "3"), ("mines/m.desc", CORRIDOR)]
    {
        sandbox.write(task, format!("{text}\n"));
    }
    for (file, text) in [("mines/m.sol", "ZZZZDDDD"), ("rich/m.sol", "FDDD"), ("rich/m.buy", "F")] {
        sandbox.write(file, text);
    }
    sandbox
}

#[test]
fn the_manual_lists_exactly_the_fields_that_are_printed() {
    let (sandbox, mut printed) = (contest(), Fields::new());
    let mut run = |command: &str, line: &str| {
        add(&mut printed, command, &sandbox.run(&format!("{line} --json")));
    };
    run("runner", "--name old --repeat 2");
    run("runner", "--set W=7,8");
    run("runner", "--solver ./cat");
    run("tune", "tune --runs 60 --only 1.a --apply");
    run("compare", "compare old W=7 --by N");
    run("race", "race old --fresh");
    run("try", "try 2 --set W=1");
    run("pin", "pin old --note kept");
    sandbox.write("solver.sh", sandbox.read("solver.sh") + "\n");
    (0..60).for_each(|task| sandbox.write(&format!("many/{task}.a"), format!("{}\n", 10 + task)));
    run("race", "race --directory many --set W=1,8,9 --cores 1");
    run("runner", "--only 1 --set W=1");
    run("diff", "diff old last");
    run("scores", "scores");
    run("history", "history");
    run("scores --run", "scores --run old");
    sandbox.write("team.csv", "task,score\n1,5\n2,5\n");
    let team =
        "reference = 'team.csv'\non_best = 'false'\nsolvers.x.command = 'echo 999'\nfeatures";
    sandbox.write("team.toml", sandbox.read("runner.toml").replace("features", team));
    for (command, line) in [("runner", "--range 0..2"), ("scores", "scores"), ("status", "status")]
    {
        run(command, &format!("{line} --config team.toml --solutions team"));
    }
    run("check", "check 1.a in/1.a.sol");
    run("log", "log old 1");
    run("log", "log old 1 --answer");
    run("source", "source old");
    run("export", "export old --output out");
    run("zip", "zip --output out.zip");
    run("report", "report --output site");
    run("merge", "merge rich --directory mines");
    run("scores", "scores --directory mines --coins 300");
    run("restore", "restore 2");
    run("restore", "restore 2 --score 10");
    run("history TASK", "history 2");
    fs::remove_file(sandbox.path("in/2.b.sol")).unwrap();
    run("history TASK", "history 2");
    sandbox.write("in/2.b", "4\n");
    run("history TASK", "history 2");

    // The third task is held, after a gain and a failure.
    ["in/1.a", "in/3.a"].iter().for_each(|task| sandbox.write(task, "20\n"));
    sandbox.write("calls", "");
    sandbox.write("hold", "");
    let running = Running::start(&mut sandbox.on_hosts("--hosts 1/alpha"));
    let status = || sandbox.run("status").stdout;
    wait_for(|| {
        sandbox.exists("held")
            && ["gain", "failure", "working"].iter().all(|it| status().contains(it))
    });
    run("status", "status");
    running.signal(Signal::TERM);
    running.finish();
    fs::remove_file(sandbox.path("held")).unwrap();
    let running = sandbox.start("tune --runs 9 --only 1 --json");
    wait_for(|| sandbox.exists("held"));
    running.signal(Signal::TERM);
    let stopped = running.finish();

    sandbox.write("in/1.a.sol", "999");
    run("history TASK", "history 1");
    run("history", "history");
    sandbox.write("judge.sh", "echo 7");
    run("history TASK", "history 2");
    add(&mut printed, "tune", &stopped);
    add(&mut printed, "dashboard", &Dashboard::start(&sandbox, "").stop());
    compare(printed);
}

fn compare(printed: Fields) {
    let documented = documented();
    let keys: BTreeSet<_> = printed.keys().chain(documented.keys()).collect();
    let differences = keys.into_iter().filter_map(|key| {
        let [printed, listed] =
            [&printed, &documented].map(|it| it.get(key).cloned().unwrap_or_default());
        let [unlisted, unprinted] = [&printed - &listed, &listed - &printed];
        (printed != listed)
            .then(|| format!("{key:?}: not listed {unlisted:?}, not printed {unprinted:?}"))
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "docs/json.md differs:\n{}", differences.join("\n"));
}
