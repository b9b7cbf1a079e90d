//! Serves a contest's own visualiser, with a script that fills in a task and an answer.
//!
//! It is foreign code that must run. So it gets an origin of its own, and can load nothing but the
//! web files of its folder. The dashboard's page sends it the two texts, and that is all it learns.

use std::fs;
use std::path::{Component, Path};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::reply::{HTML, Reply};
use crate::base::{Error, decode, folder_of, read_file};
use crate::tasks::TaskFile;

const FILL: &str = include_str!("web/fill.js");

/// The media type of each extension that may be served. Tasks, answers, logs and sources have other
/// extensions.
const MEDIA: [(&str, &str); 14] = [
    ("html", HTML),
    ("htm", HTML),
    ("js", "text/javascript; charset=utf-8"),
    ("mjs", "text/javascript; charset=utf-8"),
    ("wasm", "application/wasm"),
    ("css", "text/css; charset=utf-8"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("gif", "image/gif"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("webp", "image/webp"),
    ("woff2", "font/woff2"),
    ("ttf", "font/ttf"),
];

/// A file of the visualiser for this task's kind, or its page for an empty `name`. `base` is the
/// address of its folder.
pub(super) fn file(task: &TaskFile, name: &str, base: &str) -> Reply {
    let Some(page) = &task.kind.settings().visualiser else {
        return Reply::error(404, "this kind has no key `visualiser`");
    };
    let reply = match name {
        "" => read_file(page).map(|it| Reply::new(HTML, prepared(&decode(&it), folder_of(page)))),
        _ => beside(page, name, task),
    };
    let policy = format!(
        "sandbox allow-scripts allow-downloads; form-action 'none'; \
         default-src {base} data: blob: 'unsafe-inline' 'unsafe-eval'"
    );
    // The page has no origin, so the browser treats even its own modules and WebAssembly as
    // cross-origin requests.
    (reply.unwrap_or_else(|cause| Reply::error(404, cause)))
        .with("Content-Security-Policy", policy)
        .with("Access-Control-Allow-Origin", "*")
}

fn beside(page: &Path, name: &str, task: &TaskFile) -> Result<Reply, Error> {
    let refusal = || Error::failed("the visualiser's folder has no such web file");
    let folder = fs::canonicalize(folder_of(page)).map_err(|_| refusal())?;
    let path = fs::canonicalize(folder.join(name)).map_err(|_| refusal())?;
    let is_plain = |part: Component| !part.as_os_str().as_encoded_bytes().starts_with(b".");
    let is_inside =
        path.strip_prefix(&folder).is_ok_and(|inside| inside.components().all(is_plain));
    let extension = path.extension().unwrap_or_default();
    match MEDIA.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)) {
        Some((_, media)) if is_inside && !task.kind.takes(&path) => {
            Ok(Reply::new(media, read_file(&path)?))
        }
        _ => Err(refusal()),
    }
}

/// The page with the script that fills it. Where it names a script or a style on the network, a
/// file of that name in its `folder` takes the place.
fn prepared(page: &str, folder: &Path) -> String {
    static REMOTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\b((?:src|href)\s*=\s*["'])(?:https?:)?//[^"'?#]*/([\w.-]+)[^"']*"#)
            .expect("a valid pattern")
    });
    static DOCTYPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)^(\s|<!--.*?-->)*<!doctype[^>]*>").expect("a valid pattern")
    });
    let local = |link: &Captures| match folder.join(&link[2]).is_file() {
        true => format!("{}{}", &link[1], &link[2]),
        false => link[0].into(),
    };
    let page = REMOTE.replace_all(page, local);
    let (doctype, rest) = page.split_at(DOCTYPE.find(&page).map_or(0, |it| it.end()));
    format!("{doctype}<script>{FILL}</script>{rest}")
}
