//! Corridor tasks whose answers can be written to take any time, for merge, zip and compare.

use std::fs::File;
use std::io::Write;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::common::Sandbox;

/// It takes 6 steps at best, and its best entry earns 3000 points.
pub(crate) const CORRIDOR: &str = "(0,0),(8,0),(8,1),(0,1)#(0,0)##";

/// A valid answer to [`CORRIDOR`].
pub(crate) fn taking(steps: usize) -> String {
    format!("DDDDDD{}", "Z".repeat(steps - 6))
}

/// A corridor in `tasks/` under each name. Answers are kept beside them.
pub(crate) fn corridors(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    names.iter().for_each(|name| sandbox.write(&format!("tasks/{name}.desc"), CORRIDOR));
    sandbox
}

/// Members are not compressed, so that a test can edit them in place.
pub(crate) fn write_zip(sandbox: &Sandbox, path: &str, members: &[(&str, &str)]) {
    let mut zip = ZipWriter::new(File::create(sandbox.path(path)).unwrap());
    for (name, content) in members {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(name, options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// A kind whose answer is its own score, and in which the highest is best.
pub(crate) fn own_kind() -> Sandbox {
    let sandbox = Sandbox::new();
    let kind = "tasks = '*.in'\njudge = 'cat {answer}'\nscore = 'got (\\S+)'\ngoal = 'max'";
    sandbox.write("runner.toml", format!("[kind.bid]\n{kind}\n"));
    sandbox.write("tasks/a.in", "anything");
    sandbox
}
