//! Fuzzes the reader that the variable `READER` names. `scripts/fuzz.sh` runs each in turn.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, process};

use runner::fuzzing::Reader;

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let name = env::var("READER").unwrap_or_default();
    Reader::all().into_iter().find(|reader| reader.name() == name).unwrap_or_else(|| {
        eprintln!("Set READER to one of these:");
        Reader::all().iter().for_each(|reader| println!("{}", reader.name()));
        process::exit(2)
    })
});

fn seed_corpus() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(READER.name());
    fs::create_dir_all(&corpus).expect("the corpus can be written");
    for (number, sample) in READER.samples().iter().enumerate() {
        fs::write(corpus.join(format!("sample-{number}")), sample).expect("so can its files");
    }
}

libfuzzer_sys::fuzz_target!(init: seed_corpus(), |bytes: &[u8]| {
    READER.accepts(bytes);
});
