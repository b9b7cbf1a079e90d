//! File names as text, and which spellings are one name.

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

/// A name as text. A byte that is not UTF-8 is written as in `caf%E9`, so that names stay apart.
pub(crate) fn spelled(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            write!(text, "%{byte:02X}").expect("a string takes any text");
        }
    }
    text
}

/// With each accent joined to its letter. macOS often writes them apart.
pub(crate) fn composed(name: &str) -> String {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

/// Equal for names that some file system takes as one: those that differ only in letter case, or
/// in how accents are written.
pub(crate) fn folded(name: &str) -> String {
    composed(&name.to_lowercase())
}
