use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Reader;
use crate::base::Rng;

const MUTANTS_PER_READER: u64 = 300;
/// What tends to break readers: signs, extremes, nesting, and characters of several bytes.
const SPLINTERS: [&str; 14] = [
    "-",
    "0",
    "99999999999999999999",
    "1e999",
    "NaN",
    "\n",
    "\r",
    "\0",
    " ",
    "\"",
    "[{(",
    "é",
    "■",
    "\u{FEFF}",
];

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let mut span = || {
        let (start, longest) = (rng.below(bytes.len() + 1), 1 << rng.below(6));
        start..(start + rng.below(longest + 1)).min(bytes.len())
    };
    let (target, source) = (span(), span());
    let replacement = match rng.below(5) {
        0 => Vec::new(),
        1 => vec![rng.bits() as u8],
        2 => SPLINTERS[rng.below(SPLINTERS.len())].into(),
        3 => bytes[source].to_vec(),
        _ => bytes[source.start..].iter().copied().take(target.len()).collect(),
    };
    bytes.splice(target, replacement);
}

#[test]
fn every_reader_keeps_its_promises_on_damaged_samples() {
    for reader in Reader::all() {
        let (name, samples) = (reader.name(), reader.samples());
        let mut refused = 0;
        for seed in 0..MUTANTS_PER_READER {
            let mut rng = Rng::new(seed);
            let mut bytes = samples[rng.below(samples.len())].clone();
            (0..rng.between(1, 4)).for_each(|_| mutate(&mut bytes, &mut rng));
            let accepted = catch_unwind(AssertUnwindSafe(|| reader.accepts(&bytes)));
            let accepted = accepted.unwrap_or_else(|_| panic!("{name}: {}", bytes.escape_ascii()));
            refused += u64::from(!accepted);
        }
        assert!((1..MUTANTS_PER_READER).contains(&refused), "{name} refused {refused}");
    }
}

#[test]
fn every_reader_accepts_its_samples_as_windows_tools_save_them() {
    for reader in Reader::all() {
        for sample in reader.samples() {
            assert!(reader.accepts(sample), "{}: {}", reader.name(), sample.escape_ascii());
            let is_written_by_people = !["history", "notes"].contains(&reader.name());
            let (true, Ok(text)) = (is_written_by_people, str::from_utf8(sample)) else { continue };
            let marked = format!("\u{FEFF}{}\r\n", text.trim_end().replace('\n', "\r\n"));
            let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for saved in [marked.as_bytes(), &utf16] {
                assert!(reader.accepts(saved), "{}: {}", reader.name(), saved.escape_ascii());
            }
        }
    }
}
