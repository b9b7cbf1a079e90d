//! Puts a page together from the files in `web/`, which are embedded at build time.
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
    pub(crate) style: &'static str,
    /// Modules that import only earlier ones, and `web/page.js`.
    pub(crate) scripts: &'static [&'static str],
}

impl Page {
    pub(crate) fn with(&self, data: &impl serde::Serialize) -> String {
        let modules = [include_str!("../../web/page.js")].iter().chain(self.scripts);
        // Browsers load no modules from disk, so they are joined into one.
        let lines = modules.flat_map(|module| module.lines());
        let script: Vec<&str> = lines
            .filter(|line| !line.starts_with("import "))
            .map(|line| line.strip_prefix("export ").unwrap_or(line))
            .collect();
        include_str!("../../web/page.html")
            .replace("/* style */", &[include_str!("../../web/page.css"), self.style].concat())
            .replace("<!-- body -->", self.body)
            .replace("/* script */", &script.join("\n"))
            .replace("/* data */", &pack(data))
    }
}

fn pack(data: &impl serde::Serialize) -> String {
    let deflate = || -> std::io::Result<Vec<u8>> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(3));
        let mut buffered = BufWriter::new(&mut encoder);
        serde_json::to_writer(&mut buffered, data)?;
        buffered.flush()?;
        drop(buffered);
        encoder.finish()
    };
    let bytes = deflate().expect("a page's data is plain JSON, and memory takes any bytes");
    base64::engine::general_purpose::STANDARD.encode(bytes)
}
