//! Converts file names to text, and normalises the spellings that file systems treat as equal.

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

/// A name as text. A byte that is not UTF-8 is written as in `caf%E9`, so different names stay
/// different.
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

/// The name in Unicode's composed form. macOS often stores a letter and its accent separately.
pub(crate) fn composed(name: &str) -> String {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

/// Equal for names that some file system takes as one: those that differ only in letter case, or
/// in how accents are written.
pub(crate) fn folded(name: &str) -> String {
    composed(&name.to_lowercase())
}
