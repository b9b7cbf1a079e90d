//! The visible text of a saved web page, with a way back to places in its source.

/// Elements whose content a browser does not show.
const HIDDEN: [&str; 3] = ["script", "style", "title"];
/// Elements that start and end a line.
const BLOCKS: [&str; 11] = ["div", "p", "pre", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6"];
/// The longest entity that is read, `&blacksquare;`.
const MAX_ENTITY: usize = 13;

pub(super) fn is_page(text: &str) -> bool {
    text.contains('<')
        && (text.trim_start().starts_with('<') || text.contains("<br") || text.contains("<BR"))
}

pub(super) fn visible_text(source: &str) -> String {
    let mut text = String::new();
    render(source, |_, letter| text.push(letter));
    text
}

/// Where in `source` the byte at `offset` of its visible text comes from.
pub(super) fn source_offset(source: &str, offset: usize) -> usize {
    let (mut length, mut found) = (0, 0);
    render(source, |origin, letter| {
        if length <= offset {
            found = origin;
        }
        length += letter.len_utf8();
    });
    found
}

/// Calls `show` with each visible character and its offset in the source.
fn render(source: &str, mut show: impl FnMut(usize, char)) {
    let mut rest = source;
    let (mut preformatted, mut line_is_empty) = (false, true);
    while let Some(first) = rest.chars().next() {
        let origin = source.len() - rest.len();
        rest = &rest[first.len_utf8()..];
        let letter = match first {
            '<' if rest.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)) => {
                let (name, opens) = take_tag(&mut rest);
                if name == "pre" {
                    preformatted = opens;
                }
                let ends_line = name == "br" || (!line_is_empty && BLOCKS.contains(&&*name));
                ends_line.then_some('\n')
            }
            '&' => Some(take_entity(&mut rest).unwrap_or('&')),
            '\n' if !preformatted => {
                rest = rest.trim_ascii_start();
                None
            }
            letter => Some(letter),
        };
        if let Some(letter) = letter {
            line_is_empty = letter == '\n';
            show(origin, letter);
        }
    }
}

/// Moves past a tag whose `<` has been read, and past any content that it hides.
/// Returns its name in lower case, and whether it opens an element.
fn take_tag(rest: &mut &str) -> (String, bool) {
    let end = if rest.starts_with("!--") { "-->" } else { ">" };
    let (tag, after) = rest.split_once(end).unwrap_or((rest, ""));
    *rest = after;
    let opens = !tag.starts_with('/');
    let mut words = tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric());
    let name = words.next().unwrap_or_default().to_ascii_lowercase();
    if opens && HIDDEN.contains(&&*name) {
        let closes = |&at: &usize| {
            after.get(at + 2..at + 2 + name.len()).is_some_and(|n| n.eq_ignore_ascii_case(&name))
        };
        *rest =
            after.match_indices("</").map(|(at, _)| at).find(closes).map_or("", |at| &after[at..]);
    }
    (name, opens)
}

/// Moves past an entity whose `&` has been read, if it is one that a maze may hold.
fn take_entity(rest: &mut &str) -> Option<char> {
    let length = rest.bytes().take(MAX_ENTITY).position(|byte| byte == b';')?;
    let letter = match &rest[..length] {
        "nbsp" => ' ',
        "hearts" => '♥',
        "block" => '█',
        "blacksquare" | "squf" => '■',
        name => {
            let number = name.strip_prefix('#')?;
            let hex = number.strip_prefix(['x', 'X']);
            let code = hex.map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16));
            char::from_u32(code.ok()?)?
        }
    };
    *rest = &rest[length + 1..];
    Some(letter)
}
