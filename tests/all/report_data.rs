//! Reads the views that a report holds, as its page does.

use base64::Engine;
use serde_json::Value;

use crate::common::Sandbox;

pub(crate) struct Report<'a> {
    sandbox: &'a Sandbox,
    pub(crate) header: Value,
    data: Value,
}

fn unpack(packed: &str) -> Value {
    let deflated = base64::engine::general_purpose::STANDARD.decode(packed.trim()).unwrap();
    serde_json::from_reader(flate2::read::ZlibDecoder::new(&deflated[..])).unwrap()
}

fn data_in(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="text/plain">"#).unwrap();
    unpack(rest.split_once('<').unwrap().0)
}

impl<'a> Report<'a> {
    pub(crate) fn read(sandbox: &'a Sandbox) -> Self {
        let data = data_in(&sandbox.read("site/index.html"));
        Self { sandbox, header: data["header"].clone(), data }
    }

    #[track_caller]
    pub(crate) fn view(&self, words: &[&str]) -> Value {
        let script = matches!(words[0], "task" | "trial").then(|| &self.data["scripts"][words[1]]);
        let script = script.map(|it| self.sandbox.read(&format!("site/{}", it.as_str().unwrap())));
        let of_task = script.map(|script| unpack(script.split('"').nth(1).unwrap()));
        let views = of_task.as_ref().unwrap_or(&self.data["views"]);
        let held = &views[words.join("\0")];
        let view = &held["sameAs"].as_str().map_or(held, |key| &views[key])["view"];
        assert!(!view.is_null(), "the report lacks {words:?}: {held}");
        view.clone()
    }

    pub(crate) fn id(&self, step: usize) -> &str {
        self.header["steps"][step]["id"].as_str().unwrap()
    }

    pub(crate) fn overview(&self) -> Value {
        self.view(&["overview", self.kind()])
    }

    /// The commonest kind's kept answers after each step.
    pub(crate) fn history(&self) -> Value {
        self.overview()["kept"][0]["history"].clone()
    }

    pub(crate) fn rows(&self) -> Value {
        self.view(&["tasks"])["rows"].clone()
    }

    /// The data of a row's replay.
    pub(crate) fn replay(&self, row: usize) -> Value {
        data_in(
            &self.sandbox.read(&format!("site/{}", self.rows()[row]["replay"].as_str().unwrap())),
        )
    }

    /// The first run of each item, the latest first.
    pub(crate) fn runs(&self) -> Value {
        let view = self.view(&["runs", self.kind(), ""]);
        view["items"].as_array().unwrap().iter().map(|item| item["runs"][0].clone()).collect()
    }

    /// A step against another, with None for each default.
    pub(crate) fn compare(&self, steps: Option<(usize, Option<usize>)>) -> Value {
        let steps = [steps.map(|(run, _)| run), steps.and_then(|(_, against)| against)];
        let [run, against] = steps.map(|step| step.map_or("", |step| self.id(step)));
        self.view(&["compare", self.kind(), run, against])
    }

    /// The worst tasks of the run that it opens with.
    pub(crate) fn worst(&self) -> Vec<Value> {
        let view = self.compare(None);
        let task = |at: &Value| view["tasks"][at.as_u64().unwrap() as usize]["task"].clone();
        view["worst"].as_array().unwrap().iter().map(task).collect()
    }

    /// The commonest.
    fn kind(&self) -> &str {
        let kinds = self.header["kinds"].as_array().unwrap();
        let any = self.view(&["overview", kinds[0].as_str().unwrap()]);
        kinds.iter().find(|kind| **kind == any["kept"][0]["kind"]).unwrap().as_str().unwrap()
    }
}
