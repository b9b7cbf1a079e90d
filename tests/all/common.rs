//! A scratch folder in which to run the binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use crate::report_data::Report;

/// The folder of reference data, for tests marked `#[ignore = "needs RUNNER_SHARED"]`.
pub(crate) fn shared(path: &str) -> PathBuf {
    let folder = std::env::var_os("RUNNER_SHARED").expect("RUNNER_SHARED names the data folder");
    fs::canonicalize(folder).expect("RUNNER_SHARED exists").join(path)
}

/// A file or folder of this repository.
pub(crate) fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary current folder. All paths are relative to it.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::with_prefix("runner-test-").unwrap())
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// Writes a file, and makes its folders.
    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    /// The binary, with arguments written as in a shell.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_runner"));
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub(crate) fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|scope| {
            // The program may rightly stop before it has read everything.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap().into()
        })
    }
}

/// What a finished command left. The checks chain, and print everything when they fail.
#[derive(Debug)]
pub(crate) struct Ran {
    /// None if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Standard output holds `text`.
    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Standard error holds `text`.
    #[track_caller]
    pub(crate) fn warns(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    /// The JSON lines of one type.
    #[track_caller]
    pub(crate) fn json_of(&self, line_type: &str) -> Vec<Value> {
        self.json().into_iter().filter(|line| line["type"] == line_type).collect()
    }

    /// Each line of standard output, as JSON.
    #[track_caller]
    pub(crate) fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

/// A wrappers task whose best answer is `DDDD`. Each `Z` added to that costs one more step.
pub(crate) const CORRIDOR: &str = "(0,0),(6,0),(6,1),(0,1)#(0,0)##";

pub(crate) const HONEST_JUDGE: &str = "echo \"Score = $(cat $1)\"";

/// Polls until `condition` holds. The limit is only there to turn a hang into a failure.
#[track_caller]
pub(crate) fn wait_for(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A command in the background. It is killed if the test fails first.
pub(crate) struct Running(Option<Child>);

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
    }

    pub(crate) fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

impl Sandbox {
    /// A sandbox with a [`CORRIDOR`] at each of these paths.
    pub(crate) fn with_corridors(paths: &[&str]) -> Self {
        let sandbox = Self::new();
        paths.iter().for_each(|path| sandbox.write(path, CORRIDOR));
        sandbox
    }

    /// A contest on `work/a.in` whose answers are their own scores. The solver prints the file
    /// `next`, and the judge is `judge.sh`.
    pub(crate) fn with_contest(goal: &str) -> Self {
        let sandbox = Self::new();
        let config = format!(
            "[kind.guess]\ntasks = \"*.in\"\nsolver = \"cat next\"\n\
             judge = \"sh judge.sh {{answer}}\"\nscore = 'Score = (\\S+)'\ngoal = \"{goal}\"\n"
        );
        sandbox.write("runner.toml", config);
        sandbox.write("judge.sh", HONEST_JUDGE);
        sandbox.write("work/a.in", "task");
        sandbox
    }

    /// A run on that contest whose solver prints `answer`.
    pub(crate) fn offer(&self, answer: &str) -> Ran {
        self.write("next", answer);
        self.run("--directory work")
    }

    /// A contest in AtCoder's manner, with a task `in/N.txt` that holds each of `tasks`. The solver
    /// is `solver.sh`. The judge scores an answer that is a number, gives any other `Score = 0`, and
    /// always exits with 0. `keys` end the kind's table.
    pub(crate) fn with_heuristic_contest(tasks: &[&str], keys: &str) -> Self {
        let sandbox = Self::new();
        let config = format!(
            "directory = 'in'\nsolutions = 'best'\n[kind.ahc]\ntasks = '*.txt'\n\
             solver = 'sh solver.sh'\njudge = 'sh vis.sh {{answer}}'\nscore = 'Score = (\\d+)'\n{keys}\n"
        );
        sandbox.write("runner.toml", config);
        let judge =
            "read a < $1; case $a in *[!0-9]* | '') echo \"Wrong: $a\"; a=0; esac; echo Score = $a";
        sandbox.write("vis.sh", judge);
        for (number, task) in tasks.iter().enumerate() {
            sandbox.write(&format!("in/{number}.txt"), format!("{task}\n"));
        }
        sandbox
    }

    /// A run on that contest with this script as its solver.
    pub(crate) fn solve_with(&self, script: &str, flags: &str) -> Ran {
        self.write("solver.sh", script);
        self.run(flags)
    }

    /// Replaces a text in `runner.toml`.
    #[track_caller]
    pub(crate) fn reconfigure(&self, old: &str, new: &str) {
        let config = self.read("runner.toml");
        assert!(config.contains(old), "no {old:?} in:\n{config}");
        self.write("runner.toml", config.replace(old, new));
    }

    /// The report in `site/`.
    pub(crate) fn report(&self) -> Report<'_> {
        Report::read(self)
    }

    pub(crate) fn start(&self, arguments: &str) -> Running {
        Running::start(&mut self.command(arguments))
    }

    /// Starts a run whose solver waits for a file `go` and then prints `answer`. Returns once the
    /// solver is waiting.
    pub(crate) fn start_held(&self, arguments: &str, answer: &str) -> Running {
        let script =
            format!("touch held-{answer}; until [ -e go ]; do sleep 0.02; done; echo {answer}");
        let running = self.start(&format!("{arguments} --solver 'sh -c \"{script}\"'"));
        wait_for(|| self.exists(&format!("held-{answer}")));
        running
    }

    /// The files of a folder, sorted; none if there is no such folder.
    pub(crate) fn files_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let name = |entry: fs::DirEntry| format!("{folder}/{}", entry.file_name().display());
        let mut names: Vec<_> = entries.flatten().map(name).collect();
        names.sort();
        names
    }

    /// The store's database in an answer folder, if it has one.
    pub(crate) fn database(&self, folder: &str) -> Option<Connection> {
        let path = self.path(folder).join(".runner/store.db");
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE).ok()?;
        database.busy_timeout(Duration::from_secs(60)).unwrap();
        Some(database)
    }

    /// The records in an answer folder's store, oldest first: of each `run`, `trial`,
    /// `tuning trial`, or outcome of a tuning (`tuned`).
    pub(crate) fn records(&self, folder: &str, sort: &str) -> Vec<Value> {
        let sql = match sort {
            "run" => "SELECT settings FROM runs ORDER BY started",
            "tuned" => "SELECT tuned FROM runs WHERE tuned IS NOT NULL ORDER BY started",
            "trial" => "SELECT record FROM trials ORDER BY number",
            "tuning trial" => "SELECT record FROM tuning_trials ORDER BY number",
            _ => panic!("no records are named {sort}"),
        };
        // A run that is just starting may not have made its tables yet.
        let read = |database: Connection| -> Option<Vec<String>> {
            let mut query = database.prepare(sql).ok()?;
            query.query_map([], |row| row.get(0)).ok()?.collect::<Result<_, _>>().ok()
        };
        let texts = self.database(folder).and_then(read).unwrap_or_default();
        texts.iter().map(|text| serde_json::from_str(text).unwrap()).collect()
    }

    /// Changes the store's rows, as damage or another release would.
    pub(crate) fn edit_store(&self, folder: &str, sql: &str) {
        assert!(self.database(folder).unwrap().execute(sql, []).unwrap() > 0, "{sql}");
    }

    /// The number that a query of the store gives.
    pub(crate) fn count(&self, folder: &str, sql: &str) -> i64 {
        self.database(folder).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
    }
}
