//! `runner merge` and `runner zip`.

use std::fs::{self, File};
use std::io::{Read, Write};

use zip::ZipArchive;

use crate::common::Sandbox;
use crate::rooms::{corridors, own_kind, taking, write_zip};

/// Replaces bytes in a file with as many others.
fn patch(sandbox: &Sandbox, path: &str, old: &str, new: &str) {
    let mut bytes = fs::read(sandbox.path(path)).unwrap();
    for start in 0..=bytes.len() - old.len() {
        if bytes[start..].starts_with(old.as_bytes()) {
            bytes[start..start + old.len()].copy_from_slice(new.as_bytes());
        }
    }
    sandbox.write(path, bytes);
}

fn members(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let mut zip = ZipArchive::new(File::open(sandbox.path(path)).unwrap()).unwrap();
    let count = zip.len();
    let describe = |index| {
        let mut member = zip.by_index(index).unwrap();
        let mut text = format!("{}=", member.name().unwrap());
        member.read_to_string(&mut text).unwrap();
        text
    };
    (0..count).map(describe).collect()
}

#[test]
fn any_order_and_any_number_of_times_give_the_same_answers() {
    for order in ["one two.zip", "two.zip one", "one one two.zip two.zip"] {
        let sandbox = corridors(&["a", "b", "sub/c", "d"]);
        // A task shares the answers of an equal one in another folder, as it may have been moved.
        sandbox.write("tasks/sub/c.desc", sandbox.read("tasks/a.desc") + "\n");
        sandbox.write("tasks/a.sol", taking(7));
        sandbox.write("tasks/b.sol", taking(20));
        for (name, answer) in [("a", taking(8)), ("b", taking(9)), ("d", "ZDDDDDD".into())] {
            sandbox.write(&format!("one/{name}.sol"), answer);
        }
        write_zip(
            &sandbox,
            "two.zip",
            &[("b.sol", &taking(10)), ("c.sol", "DDDDDD"), ("d.sol", &taking(7))],
        );
        sandbox.run(&format!("merge {order}")).exits(0).prints("2 new, 1 improved, 1 unchanged");
        sandbox.run(&format!("merge {order}")).exits(0).prints("0 new, 0 improved, 4 unchanged");
        let kept = ["a", "b", "sub/c", "d"].map(|name| sandbox.read(&format!("tasks/{name}.sol")));
        assert_eq!(kept, [7, 9, 6, 7].map(taking), "{order}");
    }
}

#[test]
fn an_invalid_answer_is_named_and_the_rest_are_merged() {
    let sandbox = corridors(&["a", "b"]);
    sandbox.write("tasks/a.sol", taking(9));
    sandbox.write("theirs/a.sol", "DD");
    sandbox.write("theirs/b.sol", taking(6));
    sandbox.write("theirs/unknown.sol", "D");
    sandbox
        .run("merge theirs")
        .exits(1)
        .warns("theirs/a.sol: invalid: after step 2")
        .warns("unknown.sol belongs to none");
    assert_eq!([sandbox.read("tasks/a.sol"), sandbox.read("tasks/b.sol")], [9, 6].map(taking));
}

#[test]
fn an_answer_with_other_purchases_gets_a_slot_of_its_own() {
    let sandbox = corridors(&["a"]);
    write_zip(&sandbox, "theirs.zip", &[("a.sol", "FDDD"), ("a.buy", "F\r\n")]);
    sandbox.run("merge theirs.zip").exits(0).prints("a.desc, bought F");
    assert_eq!(sandbox.read("tasks/bought/F/a.sol"), "FDDD");
    assert_eq!(sandbox.read("tasks/bought/F/a.buy").trim(), "F");
    assert!(!sandbox.exists("tasks/a.sol") && !sandbox.exists("tasks/a.buy"));
    sandbox.write("tasks/a.buy", "F");
    sandbox.run("merge theirs.zip").exits(0);
    assert_eq!(sandbox.read("tasks/a.sol"), "FDDD");
}

#[test]
fn folders_dots_and_duplicate_names_in_a_zip_give_the_best_answer() {
    let sandbox = corridors(&["a", "b", "x/c", "y/c"]);
    let (six, seven, eight) = (taking(6), taking(7), taking(8));
    write_zip(
        &sandbox,
        "odd.zip",
        &[
            ("one.a/a.sol", &six),
            ("two.a/a.sol", &eight),
            ("../../B.SOL", &seven),
            ("__MACOSX/._b.sol", "junk"),
            ("team\\y\\c.sol", &eight),
        ],
    );
    patch(&sandbox, "odd.zip", "two.a/", "one.a/");
    sandbox.run("merge odd.zip").exits(0).prints("3 new");
    let kept = ["a", "b", "y/c"].map(|name| sandbox.read(&format!("tasks/{name}.sol")));
    assert_eq!(kept, [six, seven, eight]);
    assert!(!sandbox.exists("tasks/x/c.sol") && !sandbox.exists("B.SOL"));
}

#[test]
fn damage_is_refused_and_nothing_wrong_is_kept() {
    let sandbox = corridors(&["a", "b"]);
    write_zip(&sandbox, "good.zip", &[("a.sol", "DDDDDDZZ"), ("b.sol", &taking(6))]);
    let whole = fs::read(sandbox.path("good.zip")).unwrap();
    sandbox.write("cut.zip", &whole[..whole.len() / 2]);
    sandbox.run("merge good.zip cut.zip").exits(2).warns("cut.zip: not a zip, or damaged");
    sandbox.run("merge good.zip nowhere").exits(2).warns("nowhere: No such file");
    assert!(!sandbox.exists("tasks/b.sol"));
    // Still a valid answer, so only the checksum can tell.
    patch(&sandbox, "good.zip", "DDDDDDZZ", "ZZDDDDDD");
    sandbox.run("merge good.zip").exits(1).warns("good.zip: a.sol:").prints("1 new");
    assert!(!sandbox.exists("tasks/a.sol"));
}

#[test]
fn a_huge_member_is_refused() {
    let sandbox = corridors(&["a"]);
    let mut zip = zip::ZipWriter::new(File::create(sandbox.path("bomb.zip")).unwrap());
    let quickly = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    zip.start_file("a.sol", quickly).unwrap();
    (0..65).for_each(|_| zip.write_all(&[b' '; 1 << 20]).unwrap());
    zip.finish().unwrap();
    sandbox.run("merge bomb.zip").exits(1).warns("larger than the limit of 64 MiB");
}

#[test]
fn a_folder_brings_its_history_and_proofs_once() {
    let sandbox = corridors(&["sub/a"]);
    sandbox
        .run("--directory tasks/sub --solutions inbox/host/sub --strategy astar --name away")
        .exits(0);
    sandbox.run("merge inbox --no-history").exits(0).prints("0 runs added");
    sandbox.run("merge inbox").exits(0).prints("1 run added");
    sandbox.run("merge inbox").exits(0).prints("0 runs added");
    sandbox.run("history sub/a").exits(0).prints("away");
    sandbox.run("scores").exits(0).prints("1 proved");
}

#[test]
fn a_user_defined_kind_is_merged_through_its_own_judge() {
    let sandbox = own_kind();
    sandbox.write("tasks/a.in.sol", "got 2.5");
    write_zip(&sandbox, "theirs.zip", &[("low/a.in.sol", "got -4"), ("high/a.in.sol", "got 3")]);
    sandbox.run("merge theirs.zip").exits(0).prints("1 improved");
    assert_eq!(sandbox.read("tasks/a.in.sol"), "got 3");
}

#[test]
fn the_submission_is_flat_checked_and_reproducible() {
    let sandbox = corridors(&["sub/a", "b", "wrong", "none"]);
    sandbox.write("tasks/sub/a.sol", "FDDD");
    sandbox.write("tasks/sub/a.buy", "F\n");
    sandbox.write("tasks/b.sol", "\u{FEFF}DDDDDD");
    sandbox.write("tasks/wrong.sol", "W");
    let ran = sandbox.run("zip --output out/first.zip").exits(1).prints("2 of 4 tasks packed");
    ran.warns("none.desc is left out: no answer").warns("wrong.desc is left out: invalid: step 1");
    assert_eq!(members(&sandbox, "out/first.zip"), ["a.buy=F", "a.sol=FDDD", "b.sol=DDDDDD"]);

    let answer = File::options().write(true).open(sandbox.path("tasks/b.sol")).unwrap();
    answer.set_modified(std::time::UNIX_EPOCH).unwrap();
    sandbox.run("zip --output second.zip --only '*[ab].desc'").exits(0);
    let bytes = |path| fs::read(sandbox.path(path)).unwrap();
    assert_eq!(bytes("out/first.zip"), bytes("second.zip"));
}

#[test]
fn zip_refuses_what_would_lose_an_answer() {
    let sandbox = corridors(&["x/a", "y/a"]);
    sandbox.run("zip --output out.zip").exits(1).warns("there is no valid answer");
    sandbox.write("tasks/x/a.sol", taking(6));
    sandbox.run("zip --output tasks/x/a.sol").exits(2).warns("it is a kept answer");
    sandbox.write("tasks/y/a.sol", taking(6));
    sandbox.run("zip --output out.zip").exits(2).warns("would both be packed as a.sol");
    assert!(!sandbox.exists("out.zip"));
    assert_eq!(sandbox.read("tasks/x/a.sol"), taking(6));
}
