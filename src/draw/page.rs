//! Assembles an HTML page from the files in `web/`, which are embedded at build time.
//!
//! A page's data is JSON, deflated and in base 64, and scripts show it only as text. So nothing
//! that a user named or a solver printed can become markup.

use std::io::{BufWriter, Write};

use base64::Engine;
use flate2::Compression;
use flate2::write::ZlibEncoder;

/// The parts of one kind of page.
pub(crate) struct Page {
    pub(crate) body: &'static str,
    /// Directives of its Content Security Policy, besides those that all pages have.
    pub(crate) policy: &'static str,
    pub(crate) style: &'static str,
    /// Plain scripts, which run in this order after `web/page.js` and share one scope.
    pub(crate) scripts: &'static [&'static str],
}

impl Page {
    /// The complete HTML text, with `data` embedded for the scripts.
    pub(crate) fn with(&self, data: &impl serde::Serialize) -> String {
        let scripts = [&[include_str!("web/page.js")], self.scripts].concat();
        include_str!("web/page.html")
            .replace("/* policy */", self.policy)
            .replace("/* style */", &[include_str!("web/page.css"), self.style].concat())
            .replace("<!-- body -->", self.body)
            .replace("/* script */", &scripts.join("\n"))
            .replace("/* data */", &compress(data))
    }
}

/// Data as `unpack` in `web/page.js` reads it.
pub(crate) fn compress(data: &impl serde::Serialize) -> String {
    let deflate = || -> std::io::Result<Vec<u8>> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(3));
        let mut buffered = BufWriter::new(&mut encoder);
        serde_json::to_writer(&mut buffered, data)?;
        buffered.flush()?;
        drop(buffered);
        encoder.finish()
    };
    let bytes = deflate().expect("a page's data is plain JSON, and writing to memory cannot fail");
    base64::engine::general_purpose::STANDARD.encode(bytes)
}
