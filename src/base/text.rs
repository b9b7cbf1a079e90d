//! Turns a file as people save it into clean text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Decodes UTF-8 or UTF-16, drops a byte-order mark and makes every line end a line feed.
///
/// Bytes that fit no encoding become U+FFFD, so a parser reports them with their place.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = encoding_without_mark(bytes).decode(bytes);
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

/// Mostly-ASCII UTF-16 shows itself by zero bytes on one side of each pair.
fn encoding_without_mark(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(512)];
    let zeros = |side| sample.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    // A stray zero byte in UTF-8 is no evidence.
    let stray = sample.len() / 32;
    match (zeros(0), zeros(1)) {
        (even, odd) if odd > 4 * even + stray => UTF_16LE,
        (even, odd) if even > 4 * odd + stray => UTF_16BE,
        _ => UTF_8,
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
    fn one_zero_byte_does_not_make_a_text_utf_16() {
        let text = "a line that is long enough to tell\0 from UTF-16";
        assert_eq!(decode(text.as_bytes()), text);
    }

    #[test]
    fn every_saved_form_gives_the_clean_text() {
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(order).collect()
        };
        for bytes in [
            b"\xEF\xBB\xBFa b\r\nc\r\n".to_vec(),
            b"a b\rc\r".to_vec(),
            utf16("\u{FEFF}a b\r\nc\r\n", u16::to_le_bytes),
            utf16("a b\nc\n", u16::to_le_bytes),
            utf16("a b\nc\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes), "a b\nc\n", "{bytes:?}");
        }
    }
}
