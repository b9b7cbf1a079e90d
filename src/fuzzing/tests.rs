//! Runs the fuzz entry points on their samples and on mutations of them.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use super::Reader;

const MUTANTS_PER_READER: u32 = 300;
/// What tends to break readers: signs, extremes, nesting, and characters of several bytes.
const SPLINTERS: [&str; 15] = [
    "-",
    "0",
    "99999999999999999999",
    "1e999",
    "NaN",
    "\n",
    "\r",
    "\0",
    " ",
    "\t",
    "\"",
    "[{(",
    "é",
    "■",
    "\u{FEFF}",
];

/// Replaces so many bytes, from some place on.
#[derive(Debug, Clone)]
struct Edit {
    start: Index,
    length: usize,
    replacement: Replacement,
}

#[derive(Debug, Clone)]
enum Replacement {
    Bytes(Vec<u8>),
    /// So many bytes from another place of the same text.
    Copy(Index, usize),
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let length = || prop_oneof![3 => 0..3usize, 1 => 0..33usize];
    let replacement = prop_oneof![
        vec(any::<u8>(), 0..2).prop_map(Replacement::Bytes),
        select(&SPLINTERS[..]).prop_map(|splinter| Replacement::Bytes(splinter.into())),
        (any::<Index>(), length()).prop_map(|(start, length)| Replacement::Copy(start, length)),
    ];
    let edit = |(start, length, replacement)| Edit { start, length, replacement };
    vec((any::<Index>(), length(), replacement).prop_map(edit), 1..5)
}

fn edited(mut bytes: Vec<u8>, edit: Edit) -> Vec<u8> {
    let span = |start: Index, length: usize| {
        let start = start.index(bytes.len() + 1);
        start..(start + length).min(bytes.len())
    };
    let target = span(edit.start, edit.length);
    let replacement = match edit.replacement {
        Replacement::Bytes(new) => new,
        Replacement::Copy(start, length) => bytes[span(start, length)].to_vec(),
    };
    bytes.splice(target, replacement);
    bytes
}

#[test]
fn every_reader_keeps_its_promises_on_damaged_samples() {
    let config = Config {
        cases: MUTANTS_PER_READER,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    for reader in Reader::all() {
        let mutants = (select(reader.samples().to_vec()), edits())
            .prop_map(|(sample, edits)| edits.into_iter().fold(sample, edited));
        let (name, refused) = (reader.name(), Cell::new(0));
        let outcome = TestRunner::new(config.clone()).run(&mutants, |bytes| {
            refused.update(|count| count + u32::from(!reader.accepts(&bytes)));
            Ok(())
        });
        if let Err(TestError::Fail(cause, bytes)) = &outcome {
            panic!("{name}: {cause}\n{}", bytes.escape_ascii());
        }
        assert!(
            outcome.is_ok() && (1..MUTANTS_PER_READER).contains(&refused.get()),
            "{name} refused {refused:?}"
        );
    }
}

#[test]
fn every_reader_accepts_its_samples_as_windows_tools_save_them() {
    for reader in Reader::all() {
        for sample in reader.samples() {
            assert!(reader.accepts(sample), "{}: {}", reader.name(), sample.escape_ascii());
            let is_written_by_people =
                !["history", "notes", "run-files", "zip"].contains(&reader.name());
            let (true, Ok(text)) = (is_written_by_people, str::from_utf8(sample)) else { continue };
            let marked = format!("\u{FEFF}{}\r\n", text.trim_end().replace('\n', "\r\n"));
            let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for saved in [marked.as_bytes(), &utf16] {
                assert!(reader.accepts(saved), "{}: {}", reader.name(), saved.escape_ascii());
            }
        }
    }
}
