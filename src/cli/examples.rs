//! The examples at the end of each `--help`. A test keeps them true to the arguments.

use clap::Command;

/// What each example does, and its words after `runner`. The first word tells whose help shows it.
const EXAMPLES: &[(&str, &str)] = &[
    ("Solve a folder, with ten minutes for each task", "--directory tasks --minutes 10 --cores 8"),
    ("Put all cores on one task", "--problem-file tasks/icfpc-2019/prob-103.desc"),
    (
        "Keep improving the answers until the morning",
        "--directory tasks --until 07:00 --name night",
    ),
    ("Also find out which boosters to buy", "--directory tasks --until 07:00 --coins 606000"),
    ("Use two other machines and this one", "--directory tasks --hosts alpha,8/me@beta,:"),
    ("Run your own solver", "--directory tasks --solver './mine --seconds {seconds}'"),
    (
        "Rank three values of a parameter, on the small tasks",
        "--set T0=0.1,0.2,0.4 --where 'N<=50'",
    ),
    ("Judge an answer", "check tasks/prob-001.desc solutions/prob-001.sol"),
    ("Judge one that needs purchases", "check prob-001.desc prob-001.sol --buy prob-001.buy"),
    ("Find a maze's shortest route", "solve path.txt --output Final_result.txt"),
    ("Count a board's answers, for half a minute at most", "solve board.rect --minutes 0.5"),
    ("Try the solver on one task", "try 0007"),
    ("Try it with another value, and keep the picture", "try 7 --set T0=0.2 --output seven.html"),
    ("Find out whether an edit has helped", "race"),
    ("Race the run before last, and run it again too", "race last~1 --fresh --margin 0.1%"),
    ("Find the best of three values", "race --set T0=1,2,4"),
    ("See what has changed since the run before last", "diff last~1 last"),
    ("Keep the last run, and race against it from now on", "pin last --note submitted"),
    ("Search the parameters that runner.toml declares", "tune --runs 1000"),
    (
        "All but one of them, on the large tasks, overnight",
        "tune --until 07:00 --set MOVE=swap --where 'N>50'",
    ),
    ("Be the troll's brain, on standard input and output", "play"),
    ("List the kept scores", "scores --directory tasks"),
    ("List some, for a script", "scores --directory tasks --only 'prob-2*' --json"),
    ("List the last run's own results, the worst first", "scores --run last --sort relative"),
    ("Compare two named runs", "compare monday tuesday --directory tasks"),
    ("See where one wins, in three groups by the feature N", "compare monday last --by N:3"),
    ("See which was ahead after ten seconds on each task", "compare monday tuesday --at 10"),
    ("Compare kept answers with a table", "compare solutions records.csv --directory tasks"),
    ("List past runs", "history --directory tasks"),
    ("Read the last run's standard error on a task", "log last 0007"),
    ("Get the answer that a named run gave", "log monday 0007 --answer"),
    ("Get the code of a named run, to submit it", "source monday --output submit"),
    ("Get a run's trials, answers and logs as files", "export monday --output monday"),
    ("Write the kept answers under the contest's names", "export best --output answers"),
    ("Look at the runs in progress, from another terminal", "status --directory tasks"),
    ("Start a contest whose tools are in tools/", "init atcoder --goal min --seconds 2"),
    ("Start one in which the solver talks to a tester", "init atcoder --interactive"),
    ("Start a marathon whose tester.jar is here", "init topcoder --source Solution.cpp"),
    ("List a task's earlier answers", "restore prob-103 --directory tasks"),
    ("Put one of them back", "restore prob-103 --directory tasks --score 1530"),
    ("Take a teammate's better answers", "merge theirs.zip --directory tasks"),
    ("Pack the contest's submission", "zip --directory tasks --output submission.zip"),
    (
        "Pack the best answers that 606,000 coins can pay for",
        "zip --directory tasks --coins 606000 --output entry.zip",
    ),
    ("Make a replay for the browser", "show prob-001.desc prob-001.sol --output replay.html"),
    ("Have your judge draw the last run's answer", "show 0007 --run last --output vis.html"),
    ("Draw a small task in the terminal", "show board.rect"),
    ("Follow runs in a browser", "dashboard"),
    ("The same on a fixed port, for an ssh tunnel", "dashboard --port 8080"),
    ("Write pages for the whole folder", "report --directory tasks --output pages"),
    ("Print a mine of 100 x 100", "generate wrappers --seed 1 --size 100"),
    ("Write the tasks that your contest's folder lacks", "generate ahc --seeds 0..2000"),
    ("For Bash: save as ~/.local/share/bash-completion/completions/runner", "completions bash"),
    ("For Zsh: save as _runner in a folder of $fpath", "completions zsh"),
    ("For fish: save as ~/.config/fish/completions/runner.fish", "completions fish"),
    ("Install them for `man runner`", "man --output ~/.local/share/man/man1"),
];

/// The help's last section for the examples whose first word passes `is_wanted`.
fn section(is_wanted: impl Fn(&str) -> bool) -> String {
    let wanted =
        EXAMPLES.iter().filter(|(_, words)| words.split(' ').next().is_some_and(&is_wanted));
    let entries = wanted.map(|(purpose, words)| format!("\n  # {purpose}\n  runner {words}"));
    format!("Examples:{}", entries.collect::<String>())
}

pub(super) fn for_a_run() -> String {
    section(|first| first.starts_with("--"))
}

pub(super) fn attach(subcommand: Command) -> Command {
    let section = section(|first| first == subcommand.get_name());
    subcommand.after_help(section)
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::cli::Arguments;

    #[test]
    fn every_help_has_examples_that_parse() {
        let runner = Arguments::command();
        for command in runner.get_subcommands().filter(|it| !it.is_hide_set()).chain([&runner]) {
            let help = command.get_after_help().unwrap().to_string();
            let examples: Vec<_> = help.lines().filter(|it| it.starts_with("  runner ")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let parsed = Arguments::try_parse_from(shell_words::split(example).unwrap());
                parsed.unwrap_or_else(|error| panic!("{example}: {error}"));
            }
        }
    }
}
