//! Names, zips and time zones as other systems write them.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::common::{Ran, Sandbox};
use crate::rooms::{CORRIDOR, corridors, taking};

/// Writes `s.zip` as to a pipe, so that each member's sizes follow its data. The names are bytes,
/// may repeat, and are not marked as UTF-8.
fn stream_zip(sandbox: &Sandbox, options: SimpleFileOptions, members: &[(&[u8], String)]) {
    let stand_in = |index: usize| format!("{index:~<0$}", members[index].0.len());
    let mut zip = ZipWriter::new_stream(Vec::new());
    for (index, (_, content)) in members.iter().enumerate() {
        zip.start_file(stand_in(index), options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    let mut bytes = zip.finish().unwrap().into_inner();
    for (index, (name, _)) in members.iter().enumerate() {
        let old = stand_in(index);
        while let Some(at) = bytes.windows(old.len()).position(|it| it == old.as_bytes()) {
            bytes[at..at + old.len()].copy_from_slice(name);
        }
    }
    sandbox.write("s.zip", bytes);
}

/// The kept scores, in the order of the tasks.
fn kept(sandbox: &Sandbox) -> Vec<Option<u64>> {
    let lines = sandbox.run("scores --json").json();
    lines.iter().filter(|it| it["type"] == "task").map(|it| it["score"].as_u64()).collect()
}

/// Two sides agree on this many tasks, and nothing in them is left over.
#[track_caller]
fn assert_ties(sandbox: &Sandbox, sides: &str, ties: usize) {
    let ran = sandbox.run(&format!("compare {sides} --json")).exits(0);
    assert!(ran.stdout.contains(&format!("\"ties\":{ties},")), "{ran:?}");
    assert!(!ran.stderr.contains("none of these tasks"), "{ran:?}");
}

#[test]
fn the_best_of_one_name_is_taken_from_every_form_of_streamed_zip() {
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        for zip64 in [false, true] {
            let sandbox = corridors(&["a", "b"]);
            let options = SimpleFileOptions::DEFAULT.compression_method(method).large_file(zip64);
            let members = [(b"a.sol", 9), (b"a.sol", 7), (b"b.sol", 6), (b"a.sol", 8)];
            stream_zip(&sandbox, options, &members.map(|(name, steps)| (&name[..], taking(steps))));
            sandbox.run("merge s.zip").exits(0);
            assert_eq!(kept(&sandbox), [Some(7), Some(6)], "{method} {zip64}");
        }
    }
}

#[test]
fn an_accent_is_the_same_however_it_is_written() {
    let (joined, apart) = ("\u{e9}t\u{e9}/caf\u{e9}", "e\u{301}te\u{301}/cafe\u{301}");
    for (ours, theirs) in [(joined, apart), (apart, joined)] {
        let sandbox = corridors(&[ours, "z/caf\u{e9}"]);
        // With the same content and file name it would be the same task, and share the answer.
        sandbox.write("tasks/z/caf\u{e9}.desc", format!("{CORRIDOR}\n"));
        sandbox.write(&format!("far/{theirs}.desc"), CORRIDOR);
        let solver = format!("--solver 'echo {}'", taking(9));
        sandbox.run(&format!("--directory far {solver} --name abroad")).exits(0);
        sandbox.run("merge far").exits(0);
        assert_eq!(sandbox.read(&format!("tasks/{ours}.sol")).trim(), taking(9));
        assert!(!sandbox.exists("tasks/z/caf\u{e9}.sol"));
        sandbox.run(&format!("history {theirs}")).exits(0).prints("abroad");
        assert_ties(&sandbox, "tasks abroad", 1);

        let name = format!("{theirs}.sol");
        stream_zip(&sandbox, SimpleFileOptions::DEFAULT, &[(name.as_bytes(), taking(8))]);
        sandbox.run(&format!("merge s.zip --only {theirs}.desc")).exits(0).prints("1 improved");
        sandbox.write("table.csv", format!("task,time\n{theirs},8\n"));
        assert_ties(&sandbox, "tasks table.csv", 1);
    }
}

#[test]
fn a_name_in_a_zip_may_be_cp437() {
    let sandbox = corridors(&["caf\u{e9}", "\u{e4}/map", "\u{f6}/map"]);
    // Tasks with one name and one content would share their answers.
    sandbox.write("tasks/\u{f6}/map.desc", format!("{CORRIDOR}\n"));
    sandbox.write("tasks/caf\u{e9}.buy", "B");
    let mut members: Vec<(&[u8], _)> = vec![
        (b"caf\x82.sol", taking(7)),
        (b"\x84/map.sol", taking(8)),
        (b"\x94/map.sol", taking(9)),
    ];
    stream_zip(&sandbox, SimpleFileOptions::DEFAULT, &members);
    sandbox.run("merge s.zip").exits(0);
    assert_eq!(kept(&sandbox), [7, 8, 9].map(Some));

    members.push((b"caf\x82.buy", "F".into()));
    stream_zip(&sandbox, SimpleFileOptions::DEFAULT, &members);
    sandbox.run("merge s.zip").exits(0).prints("caf\u{e9}.desc, bought F");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf_8_stay_apart() {
    let sandbox = Sandbox::new();
    let write = |folder: &str, name: &[u8], content: &str| {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
        fs::write(sandbox.path(folder).join(OsStr::from_bytes(name)), content).unwrap();
    };
    write("tasks", b"caf\xe8.desc", CORRIDOR);
    write("tasks", b"caf\xe9.desc", &format!("{CORRIDOR}\n"));
    write("far", b"caf\xe8.sol", &taking(9));
    write("far", b"caf\xe9.sol", &taking(10));
    sandbox.run("merge far").exits(0).prints("caf%E9.desc");
    assert_eq!(kept(&sandbox), [9, 10].map(Some));

    let members: [(&[u8], _); 2] = [(b"caf\xe8.sol", taking(8)), (b"caf\xe9.sol", taking(7))];
    stream_zip(&sandbox, SimpleFileOptions::DEFAULT, &members);
    sandbox.run("merge s.zip").exits(0);
    assert_eq!(kept(&sandbox), [8, 7].map(Some));
    sandbox.write("table.csv", b"task,time\ncaf\xe8,8\ncaf\xe9,7\n");
    sandbox.run("zip --output own.zip").exits(0);
    sandbox.run("compare table.csv own.zip").exits(2).warns("could be caf%E8.desc or caf%E9.desc");
    sandbox.write("table.csv", "task,time\ncaf%E8,8\ncaf%E9,7\n");
    assert_ties(&sandbox, "table.csv own.zip", 2);
    let history = sandbox.command("history").arg(OsStr::from_bytes(b"caf\xe9")).output().unwrap();
    Ran::from(history).exits(0).prints("scores 7");
}

#[test]
fn answers_are_not_tried_on_every_one_of_many_namesakes() {
    let sandbox = Sandbox::new();
    for index in 0..70 {
        sandbox.write(&format!("tasks/{index}/map.desc"), CORRIDOR);
        sandbox.write(&format!("far/{index}/map.sol"), taking(8));
        sandbox.write(&format!("far/other-{index}/map.sol"), taking(7));
    }
    sandbox.run("merge far").exits(0).warns("70 answers").warns("which of 70 namesakes");
    assert_eq!(kept(&sandbox), [Some(8); 70]);
    sandbox.run("merge far/other-0").exits(0).prints("70 improved");
}

#[test]
fn a_night_ends_when_date_shows_the_time_or_the_zone_is_refused() {
    let sandbox = corridors(&["a"]);
    // A zone file with one offset, of nine hours, under a name that no zone list has.
    let counts = [0, 0, 0, 0, 1, 4, 9 * 3600].map(u32::to_be_bytes).concat();
    sandbox.write("zones/Far", [&b"TZif"[..], &[0; 16], &counts, b"\0\0FAR\0"].concat());
    let in_zone = |mut command: Command, zone: &str| -> Ran {
        command.env("TZ", zone).env("TZDIR", sandbox.path("zones")).output().unwrap().into()
    };
    for zone in ["CET-1CEST,M3.5.0,M10.5.0/3", "Far", ":Far", "NPT-5:45", ""] {
        let mut date = Command::new("date");
        date.arg("+%H");
        let hour: u32 = in_zone(date, zone).stdout.trim().parse().unwrap();
        let end = format!("{:02}:00", (hour + 3) % 24);
        let night = format!("--directory tasks --strategy astar --until {end}");
        let ran = in_zone(sandbox.command(&night), zone).exits(0);
        assert!(format!("{}{}", ran.stdout, ran.stderr).contains(&end), "{zone}: {ran:?}");
        let runs = sandbox.records("tasks", "run");
        let hours = runs.last().unwrap()["night_seconds"].as_f64().unwrap() / 3600.0;
        assert!((1.95..=3.0).contains(&hours), "{zone}: {hours} hours");
    }
    let night = sandbox.command("--directory tasks --until 07:00");
    in_zone(night, "Mars/Olympus").exits(2).warns("TZ=Mars/Olympus is no time zone");
}
