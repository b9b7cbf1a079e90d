//! Turns a file as people save it into clean text.
//!
//! Decoding never fails, and its result has only line feeds as line ends.

use encoding_rs::UTF_8;

/// Decodes UTF-8, or UTF-16 by its byte-order mark, and makes every line end a line feed.
///
/// Bytes that fit no encoding become U+FFFD, so a parser reports them with their place.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = UTF_8.decode(bytes);
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

/// One line of a user's text with its control characters spelled out, safe to show in a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saved_form_gives_the_clean_text() {
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(order).collect()
        };
        for bytes in [
            b"\xEF\xBB\xBFa b\r\nc\r\n".to_vec(),
            b"a b\rc\r".to_vec(),
            utf16("\u{FEFF}a b\r\nc\r\n", u16::to_le_bytes),
            utf16("\u{FEFF}a b\nc\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes), "a b\nc\n", "{bytes:?}");
        }
    }
}
