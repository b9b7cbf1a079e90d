//! Extracts the visible text of a saved web page, and maps offsets in it back to the source.

use std::convert::Infallible;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

/// Elements whose content a browser does not show.
const HIDDEN: [&str; 6] = ["script", "style", "title", "noscript", "noembed", "iframe"];
/// Elements that start and end a line.
const LINES: [&str; 3] = ["div", "tr", "li"];
/// Elements that a blank line sets apart from their neighbours.
const BLOCKS: [&str; 13] =
    ["p", "pre", "table", "ul", "ol", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6"];
/// The length of HTML's longest character reference.
const MAX_REFERENCE: usize = 33;

pub(super) fn is_page(text: &str) -> bool {
    text.contains('<')
        && (text.trim_start().starts_with('<') || text.contains("<br") || text.contains("<BR"))
}

pub(super) fn visible_text(source: &str) -> String {
    let mut text = String::new();
    render(source, &mut |_, letter| text.push(letter));
    text
}

/// Where in `source` the byte at `offset` of its visible text comes from.
pub(super) fn source_offset(source: &str, offset: usize) -> usize {
    let (mut length, mut found) = (0, 0);
    render(source, &mut |origin, letter| {
        if length <= offset {
            found = origin;
        }
        length += letter.len_utf8();
    });
    found
}

/// Calls `show` with each visible character and its offset in the source. It is not generic,
/// since the tokenizer would be compiled anew for each caller.
fn render(source: &str, show: &mut dyn FnMut(usize, char)) {
    let mut renderer =
        Renderer { source, show, is_preformatted: false, is_hidden: false, line_ends: 2 };
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span| {
        match event {
            CallbackEvent::OpenStartTag { name } => renderer.tag(name, true, span.start),
            CallbackEvent::EndTag { name } => renderer.tag(name, false, span.start),
            CallbackEvent::String { value } => renderer.text(&String::from_utf8_lossy(value), span),
            _ => {}
        }
        None::<Infallible>
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(source, emitter).finish();
}

struct Renderer<'a> {
    source: &'a str,
    show: &'a mut dyn FnMut(usize, char),
    is_preformatted: bool,
    is_hidden: bool,
    /// How many line ends the text ends with.
    line_ends: usize,
}

impl Renderer<'_> {
    fn put(&mut self, origin: usize, letter: char) {
        self.line_ends = if letter == '\n' { self.line_ends + 1 } else { 0 };
        (self.show)(origin, if letter == '\u{A0}' { ' ' } else { letter });
    }

    fn tag(&mut self, name: &[u8], opens: bool, origin: usize) {
        let is_among = |names: &[&str]| names.iter().any(|known| known.as_bytes() == name);
        self.is_hidden = opens && is_among(&HIDDEN);
        if name == b"pre" {
            self.is_preformatted = opens;
        }
        let wanted = match name {
            b"br" => self.line_ends + 1,
            _ if is_among(&BLOCKS) => 2,
            _ => usize::from(is_among(&LINES)),
        };
        while self.line_ends < wanted {
            self.put(origin, '\n');
        }
    }

    /// Outside `pre`, the source's line ends and indentation do not show.
    fn text(&mut self, text: &str, span: Span) {
        let (mut origin, mut is_indentation) = (span.start, false);
        for letter in text.chars() {
            is_indentation = letter == '\n' && !self.is_preformatted
                || is_indentation && letter.is_ascii_whitespace();
            if !is_indentation && !self.is_hidden {
                self.put(origin, letter);
            }
            origin = (origin + self.written_length(origin, letter)).min(span.end);
        }
    }

    /// The bytes that `letter` takes in the source, where it may be a reference such as `&nbsp;`.
    fn written_length(&self, origin: usize, letter: char) -> usize {
        let reference = self.source.get(origin..).filter(|rest| rest.starts_with('&'));
        let end =
            reference.and_then(|rest| rest.bytes().take(MAX_REFERENCE).position(|it| it == b';'));
        end.map_or(letter.len_utf8(), |end| end + 1)
    }
}
