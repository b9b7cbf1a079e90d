//! A Topcoder marathon's tester, which makes its task from a seed and prints the score.

use std::io;
use std::ops::Range;
use std::path::Path;

use regex::Regex;
use shell_words::quote;

use super::files;
use super::pahcer::Pahcer;
use super::probe::{Probe, Solver};
use super::scoring::{Label, is_rejection};
use super::template::{Tools, UNTRIED};

/// A tester's main class is the problem's name with one of these.
const SUFFIXES: [&str; 2] = ["Tester", "Vis"];
/// Where a tester that came as source is compiled to.
const CLASSES: &str = "tester-classes";
const USUAL_SEEDS: Range<u64> = 1..101;
const USUAL_REJECTION: &str = "-1.0";

pub(super) struct Tester {
    /// A jar or a Java source. It need not exist.
    pub(super) path: String,
    /// The problem's name, which its solutions usually have too.
    pub(super) problem: Option<String>,
    /// The source of its main class, which the jars include.
    source: String,
}

impl Tester {
    pub(super) fn find(named: Option<String>, probe: &mut Probe) -> Self {
        let search = |folder: &str| {
            let mut all = files::list(4);
            all.retain(|path| folder == "." || Path::new(path).starts_with(folder));
            all.sort_by_key(|path| (!path.ends_with("tester.jar"), !path.ends_with(".jar")));
            let mut testers = all.into_iter().map(Self::at);
            testers.find(|it| it.problem.is_some() || it.path.ends_with("tester.jar"))
        };
        let found = match named {
            Some(path) if Path::new(&path).is_dir() => search(&path),
            Some(path) => Some(Self::at(path)),
            None => search(".").or_else(|| {
                files::unpack(|name| name.ends_with("tester.jar"), probe).then(|| search("."))?
            }),
        };
        found.unwrap_or_else(|| Self::at("tester.jar".into()))
    }

    fn at(path: String) -> Self {
        let (class, source) = match Path::new(&path).extension().and_then(|it| it.to_str()) {
            Some("jar") => main_class_in(&path).unwrap_or_default(),
            Some("java") => (files::stem(&path).into(), files::read(&path)),
            _ => Default::default(),
        };
        let problem = SUFFIXES.iter().find_map(|suffix| class.strip_suffix(suffix));
        let is_a_part = path.ends_with(".java") && !source.contains("\"-exec\"");
        Self { problem: problem.filter(|_| !is_a_part).map(Into::into), path, source }
    }

    pub(super) fn try_with(&self, solver: &Solver, pahcer: &Pahcer, probe: &mut Probe) -> Tools {
        let path = quote(&self.path);
        let (build, java) = match self.path.ends_with(".java") {
            true => (
                Some(format!("javac -d {CLASSES} {path}")),
                format!("java -cp {CLASSES} {}", quote(files::stem(&self.path))),
            ),
            false => (None, format!("java -jar {path}")),
        };
        let command = format!("{java} -novis -exec {{solver}} -seed {{stem}}");
        let seeds = pahcer.seeds.clone().unwrap_or(USUAL_SEEDS);
        let task = (format!("{:04}.txt", seeds.start), format!("{}\n", seeds.start).into_bytes());
        let wrong = if !Path::new(&self.path).is_file() {
            Err("it is not there yet".into())
        } else if build.as_ref().is_some_and(|script| !probe.build(script)) {
            Err("it does not build".into())
        } else {
            probe.wrong_answer(&command, &task)
        };
        let label =
            wrong.as_ref().ok().and_then(|it| Label::of_tester([it])).unwrap_or_else(Label::usual);
        let rejection = wrong.as_ref().ok().and_then(|said| label.score_in(said));
        let rejection = rejection.filter(|it| is_rejection(it)).unwrap_or(USUAL_REJECTION.into());
        if let Err(cause) = wrong {
            probe.remark(format!("The tester {} cannot be tried: {cause}.", self.path));
            probe.remark(UNTRIED);
        } else {
            let (path, example) = (&self.path, label.example());
            probe
                .remark(format!("{path} prints the score as {example}; {rejection} is a failure."));
            if let Some(said) = probe.solvers_answer(solver, Some(&command), &task) {
                let score = label.score_in(&said).unwrap_or("nothing".into());
                probe.remark(format!("On seed {} the solver scores {score}.", seeds.start));
            }
        }
        probe.remark(format!("The tasks are the seeds {seeds:?}; `runner generate` adds more."));
        Tools {
            kind: "marathon",
            tasks: "seeds".into(),
            build,
            generator: None,
            tester: Some(command),
            judge: None,
            score: label.score_pattern(),
            invalid: label.pattern_for(&[rejection]),
            picture: None,
            features: None,
            goal: self.goal(),
            seeds: Some(seeds),
        }
    }

    /// Reads the goal from the tester's source, since running the tester does not show it.
    fn goal(&self) -> Option<String> {
        let method = Regex::new(r"isMaximize\s*\(\s*\)\s*\{\s*return\s+(true|false)\s*;").ok()?;
        Some(if &method.captures(&self.source)?[1] == "true" { "max" } else { "min" }.into())
    }
}

/// Its name, and its source if that is there.
fn main_class_in(jar: &str) -> Option<(String, String)> {
    let mut zip = files::open_zip(jar)?;
    let mut read =
        |name: &str| io::read_to_string(io::Read::take(zip.by_name(name).ok()?, 1 << 20)).ok();
    let manifest = read("META-INF/MANIFEST.MF")?;
    let class = manifest.lines().find_map(|line| line.strip_prefix("Main-Class:"))?.trim();
    let source = read(&format!("{}.java", class.replace('.', "/"))).unwrap_or_default();
    Some((class.rsplit('.').next()?.into(), source))
}
