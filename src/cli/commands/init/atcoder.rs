//! AtCoder's tools: finds and builds them, and makes their tasks.

use std::fs;
use std::path::{self, Path};

use regex::Regex;
use shell_words::quote;

use super::conventions::{Programs, judge_command};
use super::files::{self, join, word};
use super::pahcer::Pahcer;
use super::probe::{Probe, Solver, Task};
use super::template::{Tools, UNTRIED};
use crate::process::Cause;
use crate::program::last_message;

/// The programs that may score an answer's file, the likeliest first.
const JUDGES: [&str; 3] = ["vis", "score", "tester"];
const USUAL_TASKS: u64 = 100;

/// The folder of tools: sources, programs, or nothing yet.
pub(super) struct Folder {
    pub(super) path: String,
}

impl Folder {
    pub(super) fn find(named: Option<String>, probe: &mut Probe) -> Self {
        let search = || {
            let all = files::list(6);
            let mut folders: Vec<_> = all.iter().filter_map(|file| folder_of_tool(file)).collect();
            // The user's own package may have a tester too.
            let is_official = |it: &str| Path::new(it).ends_with("tools") || !is_users_package(it);
            folders.retain(|folder| is_official(folder));
            folders.into_iter().min_by_key(|it| (!it.ends_with("tools"), files::depth_of(it)))
        };
        let is_tool = |name: &str| folder_of_tool(name).is_some();
        let found = named.or_else(search).or_else(|| files::unpack(is_tool, probe).then(search)?);
        Self { path: found.unwrap_or("tools".into()) }
    }

    pub(super) fn try_with(
        &self,
        solver: &Solver,
        is_interactive: bool,
        pahcer: &Pahcer,
        probe: &mut Probe,
    ) -> Tools {
        let mut tools = self.assumed(is_interactive, pahcer);
        if !JUDGES.iter().any(|name| self.has(name)) {
            probe.remark(format!("Unpack the contest's tools into the folder {}.", self.path));
        } else if tools.build.as_ref().is_some_and(|script| !probe.build(script)) {
            probe.remark("The tools do not build.");
        } else if let Some(task) = self.first_task(&tools.tasks, pahcer, probe)
            && self.programs().learn(&mut tools, (solver, &task), probe).is_some()
        {
            return tools;
        }
        probe.remark(UNTRIED);
        tools
    }

    /// The keys as far as they can be found without running anything. Missing tools are assumed to
    /// be the usual ones.
    fn assumed(&self, is_interactive: bool, pahcer: &Pahcer) -> Tools {
        let tester = (is_interactive || self.has("tester")).then_some("tester");
        let judge = JUDGES[..2].iter().copied().find(|name| self.has(name));
        let judge = judge.or((!self.has("tester")).then_some("vis"));
        let is_built_here = |name| self.program(name).starts_with(&self.built(""));
        let manifest = join(&self.path, "Cargo.toml");
        let needs_build = judge.into_iter().chain(tester).any(is_built_here)
            && (Path::new(&manifest).exists() || !JUDGES.iter().any(|name| self.has(name)));
        let build = format!(
            "cargo build --release --manifest-path {} --target-dir {}",
            quote(&manifest),
            quote(&join(&self.path, "target"))
        );
        let own = join(&self.path, "in");
        let mut folders = pahcer.tasks.iter().cloned().chain([own.clone(), "in".into()]);
        // Some generators want more than a seed on each line.
        let seeds = files::read(&join(&self.path, "seeds.txt"));
        let takes_seeds = seeds.lines().all(|line| line.split_whitespace().count() <= 1);
        // Early contests' judges print the bare number. In a tester's output, bare numbers are the
        // solver's moves.
        let label = if tester.is_some() { "Score = " } else { "(?:Score = )?" };
        let code = self.source_code();
        Tools {
            kind: "ahc",
            tasks: folders.find(|folder| !tasks_in(folder).is_empty()).unwrap_or(own),
            build: needs_build.then_some(build),
            generator: (takes_seeds && (self.has("gen") || needs_build))
                .then(|| format!("{} {{seeds}}", word(&self.program("gen")))),
            tester: tester.map(|name| word(&self.program(name))),
            judge: judge.map(|name| judge_command(&self.program(name))),
            score: format!(r"^{label}(-?\d+) *$"),
            invalid: format!("^{label}0 *$"),
            picture: judge.map(|_| picture_in(&code).unwrap_or("vis.html".into())),
            features: features_in(&code),
            goal: None,
            seeds: None,
        }
    }

    /// Makes the tasks in the official way, if there are none.
    fn first_task(&self, folder: &str, pahcer: &Pahcer, probe: &mut Probe) -> Option<Task> {
        if tasks_in(folder).is_empty() {
            let made = self.generate(pahcer.seeds.as_ref().map_or(USUAL_TASKS, |it| it.end), probe);
            probe.remark(match made {
                Ok(()) => format!("Made {} tasks in {folder}.", tasks_in(folder).len()),
                Err(cause) => format!("There are no tasks in {folder}, and {cause}."),
            });
        }
        let tasks = tasks_in(folder);
        if let Some(seeds) = pahcer.seeds.as_ref().filter(|it| it.end > tasks.len() as u64) {
            probe.remark(format!(
                "For the rest of the range: runner generate ahc --seeds ..{}",
                seeds.end
            ));
        }
        let name = tasks.into_iter().min()?;
        fs::read(join(folder, &name)).ok().map(|bytes| (name, bytes))
    }

    /// Runs `gen seeds.txt`, or `gen` on the first `count` seeds where that file is missing.
    fn generate(&self, count: u64, probe: &Probe) -> Result<(), String> {
        let program = path::absolute(self.program("gen")).map_err(|cause| cause.to_string())?;
        let own = tempfile::NamedTempFile::new().map_err(|cause| cause.to_string())?;
        let seeds = match Path::new(&self.path).join("seeds.txt").is_file() {
            true => Path::new("seeds.txt"),
            false => {
                let list: String = (0..count).map(|seed| format!("{seed}\n")).collect();
                fs::write(&own, list).map(|()| own.path()).map_err(|cause| cause.to_string())?
            }
        };
        match probe.run(&[&program.to_string_lossy(), &seeds.to_string_lossy()], &self.path) {
            Ok(exit) if exit.cause == Cause::Exited(0) => Ok(()),
            Ok(exit) => Err(format!("gen has failed{}", last_message(&exit))),
            Err(cause) => Err(format!("gen cannot start: {cause}")),
        }
    }

    fn programs(&self) -> Programs {
        let found = |name: &str| self.has(name).then(|| self.program(name));
        Programs { tester: found("tester"), judges: JUDGES.into_iter().filter_map(found).collect() }
    }

    fn has(&self, name: &str) -> bool {
        self.has_source(name) || Path::new(&self.program(name)).is_file()
    }

    fn has_source(&self, name: &str) -> bool {
        Path::new(&self.path).join(format!("src/bin/{name}.rs")).is_file()
    }

    fn built(&self, name: &str) -> String {
        join(&self.path, &format!("target/release/{name}"))
    }

    /// Where it is, or will be once it is built.
    fn program(&self, name: &str) -> String {
        let copied = (!self.has_source(name)).then(|| name.to_owned());
        let places = [join(&self.path, name), self.built(name)].into_iter().chain(copied);
        let mut places = places.filter(|path| Path::new(path).is_file());
        places.next().unwrap_or_else(|| self.built(name))
    }

    fn source_code(&self) -> String {
        ["lib.rs", "bin/vis.rs"].map(|it| files::read(&format!("{}/src/{it}", self.path))).concat()
    }
}

/// The folder of tools, if this file is a judge or a tester, or the source of one.
fn folder_of_tool(file: &str) -> Option<String> {
    let name = JUDGES.into_iter().find(|name| *name == files::stem(file))?;
    let source = file.strip_suffix(&format!("src/bin/{name}.rs"));
    let program = file.strip_suffix(name).filter(|_| name != "score");
    source.or(program).map(|folder| files::text(folder.as_ref()))
}

/// Whether this Cargo package is the user's. The official one has a generator, and no main program.
fn is_users_package(folder: &str) -> bool {
    let has = |file: &str| Path::new(folder).join(file).exists();
    let has_programs = ["vis", "tester"].iter().any(|it| Path::new(folder).join(it).is_file());
    !has_programs && (has("src/main.rs") || !has("src/bin/gen.rs"))
}

fn tasks_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.ends_with(".txt") && !name.starts_with('.')).collect()
}

fn picture_in(code: &str) -> Option<String> {
    let written = Regex::new(r#"\(\s*"([\w.-]+\.(?:html|svg|png))""#).ok()?;
    Some(written.captures(code)?[1].into())
}

/// The names of the plain numbers at the start of a task, taken from the source of the tools'
/// parser.
fn features_in(code: &str) -> Option<String> {
    let reader =
        Regex::new(r"(?s)fn (?:parse|read)_input\w*\b.{0,600}?input!\s*\{\s*from [^,]*,").ok()?;
    let number = Regex::new(r"^\s*(?:mut\s+)?(\w+)\s*:\s*[uif](?:size|\d+)\s*$").ok()?;
    let fields = code[reader.find(code)?.end()..].split('}').next()?.split(',');
    let names: Vec<_> =
        fields.map_while(|field| Some(number.captures(field)?[1].to_owned())).collect();
    (!names.is_empty()).then(|| names.join(" "))
}
