//! What can be told from AtCoder's folder of tools: as sources, as built, or as downloaded programs.

use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use crate::base::decode;
use crate::base::read_if_present;

const BUILD: &str =
    "cargo build --release --manifest-path tools/Cargo.toml --target-dir tools/target";
const BUILT: &str = "tools/target/release";

pub(super) struct Tools {
    pub(super) tasks: &'static str,
    /// Set unless they are there as programs and nothing else.
    pub(super) build: Option<&'static str>,
    pub(super) judge: Option<String>,
    pub(super) tester: Option<String>,
    pub(super) generator: String,
    pub(super) picture: String,
    /// The names of a task's first numbers.
    pub(super) features: Option<String>,
}

impl Tools {
    /// What is not there is assumed to come in the usual form.
    pub(super) fn find(is_interactive: bool) -> Self {
        let exists = |path: &str| Path::new(path).exists();
        let built = |name: &str| {
            let places = ["tools", BUILT, "."].map(|folder| format!("{folder}/{name}"));
            places.into_iter().find(|path| Path::new(path).is_file())
        };
        let has = |name: &str| built(name).is_some() || exists(&format!("tools/src/bin/{name}.rs"));
        let path = |name: &str| built(name).unwrap_or(format!("{BUILT}/{name}"));
        let tester = (is_interactive || has("tester")).then_some("tester");
        let judge = ["vis", "score"].into_iter().find(|name| has(name));
        let judge = judge.or((!has("tester")).then_some("vis"));
        let is_to_be_built = |name: &str| match built(name) {
            Some(path) => path.starts_with(BUILT) && exists("tools/Cargo.toml"),
            None => true,
        };
        let code = source_code();
        Self {
            tasks: if exists("in") && !exists("tools/in") { "in" } else { "tools/in" },
            build: judge.into_iter().chain(tester).any(is_to_be_built).then_some(BUILD),
            judge: judge.map(path),
            tester: tester.map(path),
            generator: path("gen"),
            picture: picture_in(&code).unwrap_or("vis.html".into()),
            features: features_in(&code),
        }
    }
}

fn source_code() -> String {
    let files = WalkDir::new("tools/src").max_depth(2).sort_by_file_name().into_iter().flatten();
    let files = files.filter(|file| file.path().extension().is_some_and(|it| it == "rs"));
    files.filter_map(|file| Some(decode(&read_if_present(file.path()).ok()??))).collect()
}

fn picture_in(code: &str) -> Option<String> {
    let written = Regex::new(r#"(?:write|save|create)\(\s*"([\w.-]+\.(?:html|svg|png))""#).ok()?;
    Some(written.captures(code)?[1].into())
}

/// The plain numbers with which the tools' reader of a task begins.
fn features_in(code: &str) -> Option<String> {
    let reader =
        Regex::new(r"(?s)fn (?:parse|read)_input\b.{0,600}?input!\s*\{\s*from [^,]*,").ok()?;
    let number = Regex::new(r"^\s*(?:mut\s+)?(\w+)\s*:\s*[uif](?:size|\d+)\s*$").ok()?;
    let fields = code[reader.find(code)?.end()..].split('}').next()?.split(',');
    let names: Vec<_> =
        fields.map_while(|field| Some(number.captures(field)?[1].to_owned())).collect();
    (!names.is_empty()).then(|| names.join(" "))
}
