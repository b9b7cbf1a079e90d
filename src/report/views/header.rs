//! What every page needs: the contest's name, its kinds and its steps.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use crate::base::folder_of;
use crate::report::contest::{Contest, Kind, Step};
use crate::results::ALL_KINDS;

/// The flags that take only some of the tasks.
const FILTERS: [&str; 4] = ["--range", "--only", "--where", "--problem-file"];

#[derive(Serialize)]
pub(crate) struct Header<'a> {
    title: String,
    folder: String,
    tasks: usize,
    filter: String,
    against: Option<&'a str>,
    made: Timestamp,
    /// Warnings that apply to every page, such as a judge that cannot start.
    notices: Vec<String>,
    /// The kinds' names. The pages open with the first.
    kinds: Vec<&'a str>,
    steps: Vec<StepHeader<'a>>,
}

#[derive(Serialize)]
struct StepHeader<'a> {
    id: &'a str,
    label: &'a str,
    started: Timestamp,
    state: &'static str,
    /// Set if the run covered fewer tasks than is usual for its kinds: how many it covered, and the
    /// usual number.
    part: Option<[usize; 2]>,
    filter: String,
    warning: Option<String>,
}

impl<'a> Header<'a> {
    pub(crate) fn of(contest: &'a Contest) -> Self {
        let Contest { folder, request, .. } = contest;
        // The title is the name of the configuration's folder, since the task folder often has a
        // name such as `in`.
        let config = Some(&folder.kinds.config).filter(|path| path.exists());
        let named_by = config.map_or(folder.layout.tasks(), |path| folder_of(path));
        let usual = usual_kind(contest).map(|kind| kind.name.as_str());
        let others =
            contest.kinds.iter().map(|it| it.name.as_str()).filter(|&it| Some(it) != usual);
        let step = |(at, step): (usize, &'a Step)| {
            let kinds = contest.kinds.iter().filter(|kind| kind.name != ALL_KINDS);
            let counts = kinds.filter_map(|it| Some([it.activity.get(&at)?.tasks, it.usual_tasks]));
            let start = &step.first().start;
            StepHeader {
                id: step.id(),
                label: &step.label,
                started: start.started,
                state: step.state.words(),
                part: (counts.reduce(|one, other| [one[0] + other[0], one[1] + other[1]]))
                    .filter(|[tasks, usual]| tasks < usual && start.tuning.is_none()),
                filter: filter_in(&start.arguments),
                warning: step.warning(),
            }
        };
        Self {
            title: name_of(named_by),
            folder: folder.layout.tasks().to_string_lossy().into(),
            tasks: folder.tasks.len(),
            filter: filter_in(&request.arguments),
            against: request.against.as_ref().map(|side| side.label.as_str()),
            made: Timestamp::now(),
            notices: contest.warnings(),
            kinds: usual.into_iter().chain(others).collect(),
            steps: contest.steps.iter().enumerate().map(step).collect(),
        }
    }
}

/// The kind that ran last. Among several, it is the one with the most tasks.
pub(super) fn usual_kind(contest: &Contest) -> Option<&Kind> {
    contest.kinds.iter().rev().max_by_key(|kind| kind.activity.keys().next_back())
}

fn name_of(folder: &Path) -> String {
    let real = fs::canonicalize(folder).unwrap_or(folder.into());
    real.file_name().unwrap_or(real.as_os_str()).to_string_lossy().into()
}

/// The filters among a command's arguments, as they would be typed.
fn filter_in(arguments: &[String]) -> String {
    let is_flag = |word: &str| FILTERS.contains(&word.split('=').next().unwrap_or_default());
    let is_value = |at: usize| at > 0 && FILTERS.contains(&arguments[at - 1].as_str());
    let words = arguments.iter().enumerate().filter(|(at, word)| is_flag(word) || is_value(*at));
    shell_words::join(words.map(|(_, word)| word))
}
