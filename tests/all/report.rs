//! `runner report`: the data on its front page. `web/tests/` opens the pages in a browser.

use base64::Engine;
use serde_json::{Value, json};

use crate::common::Sandbox;

fn corridor(length: usize) -> String {
    format!("(0,0),({length},0),({length},1),(0,1)#(0,0)##")
}

fn front_page(sandbox: &Sandbox) -> Value {
    let page = sandbox.read("site/index.html");
    let (_, data) = page.split_once(r#"type="text/plain">"#).unwrap();
    let packed = data.split_once('<').unwrap().0.trim();
    let deflated = base64::engine::general_purpose::STANDARD.decode(packed).unwrap();
    serde_json::from_reader(flate2::read::ZlibDecoder::new(&deflated[..])).unwrap()
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn every_state_of_an_answer_gets_a_row_and_faults_fail_the_command() {
    let sandbox = Sandbox::new();
    for name in ["good", "missing", "short"] {
        sandbox.write(&format!("tasks/{name}.desc"), corridor(6));
    }
    sandbox.write("tasks/broken.desc", "(0,0");
    sandbox.write("tasks/good.sol", "DDDD");
    sandbox.write("tasks/short.sol", "D");
    sandbox.write("theirs/good.sol", "ZDDDD");
    let ran = sandbox.run("report --output site --against theirs --json").exits(1);
    let expected = json!({"type": "report", "page": "site/index.html", "tasks": 4, "replays": 3});
    assert_eq!(ran.warns("short.sol").warns("broken.desc").json(), [expected]);

    let data = front_page(&sandbox);
    assert_eq!(column(&data["rows"], "state"), json!(["error", "valid", "no answer", "invalid"]));
    assert_eq!(column(&data["rows"], "ratio"), json!([null, 1.25, null, null]));
    assert_eq!(column(&data["failures"], "task"), json!(["broken.desc", "short.desc"]));
    for file in ["replay", "thumbnail"].map(|field| data["rows"][3][field].as_str().unwrap()) {
        assert!(sandbox.exists(&format!("site/{file}")), "{file}");
    }
    assert!(!sandbox.exists("tasks/.runner"), "a report must leave the store alone");
}

#[test]
fn totals_follow_the_runs_and_forget_an_edited_task() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/a.desc", corridor(6));
    sandbox.write("tasks/b.desc", corridor(6));
    for (name, route) in [("first", "ZZZZDDDD"), ("second", "ZZDDDD"), ("worse", "ZZZDDDD")] {
        sandbox.run(&format!("--directory tasks --name {name} --solver 'echo {route}'")).exits(0);
    }
    sandbox.run("--directory tasks --only a.desc --name crash --solver false");
    sandbox.write("tasks/a.sol", "DDDD");
    sandbox.run("report --output site").exits(0).prints("site/index.html");
    let data = front_page(&sandbox);
    let points = &data["progress"][0]["points"];
    assert_eq!(column(points, "run"), json!(["first", "second", "worse", "crash", null]));
    assert_eq!(column(points, "total"), json!([16.0, 12.0, 12.0, 12.0, 10.0]));
    let gain = &data["rows"][1]["gain"];
    assert_eq!((&gain["run"], &gain["share"]), (&json!("second"), &json!(-0.25)));
    assert_eq!(column(&data["failures"], "run"), json!(["crash"]));

    sandbox.write("tasks/b.desc", corridor(5));
    sandbox.write("tasks/b.sol", "DDD");
    sandbox.run("report --output site").exits(0);
    let data = front_page(&sandbox);
    assert_eq!(data["rows"][1]["gain"], Value::Null);
    assert_eq!(column(&data["progress"][0]["points"], "total"), json!([11.0, 9.0, 9.0, 9.0, 7.0]));
}

#[test]
fn a_place_that_cannot_be_written_stops_the_command() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/a.desc", corridor(6));
    sandbox.write("site", "a file");
    sandbox.run("report --output site").exits(2).warns("site");
}
