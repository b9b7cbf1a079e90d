//! Makes what a user's judge has drawn safe to show, and makes it fit its frame.
//!
//! A picture is foreign content. It has a file or an address of its own, and a page shows it only
//! as an image or in a sandboxed frame.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::decode;
use crate::config::Media;
use crate::tasks::Picture;

/// Goes before a judge's page, so that it runs nothing and fetches nothing even outside its frame.
const POLICY_AND_STYLE: &str = "<!doctype html><meta charset=\"utf-8\">\
    <meta http-equiv=\"Content-Security-Policy\" \
    content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\
    <style>svg[viewBox],img{max-width:100%;max-height:95vh;height:auto}</style>\n";

pub(super) fn for_a_page(Picture { bytes, media, .. }: Picture) -> (Media, Vec<u8>) {
    match (media, str::from_utf8(&bytes)) {
        (Media::Html, _) => unwrapped(&with_view_boxes(&decode(&bytes))),
        (Media::Svg, Ok(text)) => (media, with_view_boxes(text).into()),
        _ => (media, bytes),
    }
}

/// AtCoder's pages only wrap one SVG, which as an image can be a thumbnail. Any other stays a page.
fn unwrapped(page: &str) -> (Media, Vec<u8>) {
    // Text that is valid in HTML but not in XML: a bare `<`, and most of what may follow `&`.
    static LOOSE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<[^A-Za-z/!]|&[^#lgaq]").expect("a valid pattern"));
    let is_sound = |svg: &&str| {
        let tag = svg.split('>').next().unwrap_or_default();
        tag.starts_with("<svg")
            && tag.contains(r#"xmlns="http://www.w3.org/2000/svg""#)
            && svg.find("</svg>").is_some_and(|end| &svg[end..] == "</svg>")
            && !LOOSE.is_match(svg)
    };
    let body = page.trim().strip_prefix("<html><body>");
    match body.and_then(|it| it.strip_suffix("</body></html>")).map(str::trim).filter(is_sound) {
        Some(svg) => (Media::Svg, svg.into()),
        None => (Media::Html, [POLICY_AND_STYLE, page].concat().into()),
    }
}

/// An SVG that has only a size in pixels is cropped where it should be scaled.
fn with_view_boxes(text: &str) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<svg(\s[^>]*)>").expect("a valid pattern"));
    static SIZE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\s(width|height)\s*=\s*["']?([0-9.]+)(?:px)?(?:["'\s]|$)"#)
            .expect("a valid pattern")
    });
    let rewrite = |tag: &Captures| {
        let size = |name| SIZE.captures_iter(&tag[1]).find(|it| &it[1] == name);
        match size("width").zip(size("height")).filter(|_| !tag[1].contains("viewBox")) {
            Some((width, height)) => {
                format!(r#"<svg viewBox="0 0 {} {}"{}>"#, &width[2], &height[2], &tag[1])
            }
            None => tag[0].into(),
        }
    };
    TAG.replace_all(text, rewrite).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_and_sound_svg_is_unwrapped() {
        let svg =
            |text| format!("<svg xmlns=\"http://www.w3.org/2000/svg\"><text>{text}</text></svg>");
        let page = |body: &str| unwrapped(&format!("<html><body>{body}</body></html>\n"));
        assert_eq!(page(&svg("a &lt; b")), (Media::Svg, svg("a &lt; b").into()));
        for body in [svg("a < b"), svg("&nbsp;"), svg("").repeat(2), svg("") + "<p>Score"] {
            let (media, bytes) = page(&body);
            assert!(
                media == Media::Html && bytes.starts_with(POLICY_AND_STYLE.as_bytes()),
                "{body}"
            );
        }
    }

    #[test]
    fn a_size_in_pixels_becomes_a_view_box() {
        let sized = r#"<svg height="20px" stroke-width="3" width='800'>"#;
        assert_eq!(with_view_boxes(sized), sized.replace("<svg", r#"<svg viewBox="0 0 800 20""#));
        for left in
            [r#"<svg width="9" height="9" viewBox="1 1 2 2">"#, r#"<svg width="50%" height="9">"#]
        {
            assert_eq!(with_view_boxes(left), left);
        }
    }
}
