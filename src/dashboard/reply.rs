//! An HTTP reply, with the headers that keep a browser from sending the token or the data to
//! another site.

use std::fmt::Display;
use std::io::Cursor;

use serde::Serialize;
use tiny_http::{Header, Response};

pub(super) const HTML: &str = "text/html; charset=utf-8";
pub(super) const TEXT: &str = "text/plain; charset=utf-8";
pub(super) const JSON: &str = "application/json";

/// The Content Security Policy of everything but runner's own pages. It may run no script and fetch
/// nothing, even in a tab of its own.
const INERT: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub(super) struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Reply {
    pub(super) fn new(media: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = [
            ("Content-Type", media),
            ("Content-Security-Policy", INERT),
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "no-referrer"),
            ("X-Content-Type-Options", "nosniff"),
        ];
        Self {
            status: 200,
            headers: headers.map(|(name, it)| (name, it.into())).into(),
            body: body.into(),
        }
    }

    /// One of runner's own pages, which states the rest of its policy itself.
    pub(super) fn own_page(page: impl Into<Vec<u8>>) -> Self {
        Self::new(HTML, page)
            .with("Content-Security-Policy", "frame-ancestors 'none'")
            .with("Cross-Origin-Opener-Policy", "same-origin")
    }

    pub(super) fn json(data: &impl Serialize) -> Self {
        serde_json::to_vec(data).map_or_else(|it| Self::error(500, it), |it| Self::new(JSON, it))
    }

    pub(super) fn error(status: u16, cause: impl Display) -> Self {
        Self { status, ..Self::new(TEXT, format!("{cause}\n")) }
    }

    /// Sets a header, in place of an earlier one of that name.
    pub(super) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.retain(|(earlier, _)| *earlier != name);
        self.headers.push((name, value.into()));
        self
    }

    pub(super) fn into_response(self) -> Response<Cursor<Vec<u8>>> {
        let header = |(name, value): (&str, String)| {
            Header::from_bytes(name, value).expect("the headers are made of ASCII")
        };
        let response = Response::from_data(self.body).with_chunked_threshold(usize::MAX);
        self.headers
            .into_iter()
            .map(header)
            .fold(response.with_status_code(self.status), Response::with_header)
    }
}
