//! Maps each address to its reply. Every address needs the token or a key from `access`.
//!
//! | Address | Gives |
//! |---|---|
//! | `/TOKEN/` | The front end |
//! | `/TOKEN/view?WORD&WORD…` | A view, with the header and the version of its contest |
//! | `/TOKEN/further-view?WORD&WORD…` | The same without a look for changes, for the rest of a page |
//! | `/TOKEN/live?TASK` | The live runs, the contest's latest version, and the task's revision |
//! | `/TOKEN/replay?ASSET` | A replay, which is one of runner's own pages |
//! | `/asset/KEY?ASSET` | Any other asset |
//! | `/visualiser/KEY/PATH` | A file of a visualiser |

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::access::Keys;
use super::latest::Latest;
use super::reply::{HTML, Reply, TEXT};
use super::visualiser;
use crate::base::{Digest, Error};
use crate::config::Media;
use crate::report::assets::{Addresses, Asset, AssetType};
use crate::report::front_end::FRONT_END;
use crate::report::views::{Header, View, live};
use crate::tasks::TaskFile;

pub(super) struct Routes {
    pub(super) keys: Keys,
    pub(super) latest: Latest,
}

#[derive(Serialize)]
struct Answer<'a> {
    version: u64,
    /// For a task's view, the task's revision. It is read before the view, so the page never misses
    /// a change.
    revision: Option<Digest>,
    header: Header<'a>,
    /// The view's data; None if there is an `error`.
    view: Option<Box<RawValue>>,
    error: Option<String>,
}

impl Routes {
    pub(super) fn answer(&self, host: &str, url: &str) -> Reply {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        match path.splitn(4, '/').collect::<Vec<_>>()[..] {
            ["", "asset", key] if self.keys.opens(key, "asset", query) => self.asset(query),
            ["", "visualiser", key, file] => {
                let (contest, _) = self.latest.known();
                let is_meant = |it: &&TaskFile| self.keys.opens(key, "visualiser", it.kind.name());
                let mut kinds =
                    contest.kinds.iter().map(|kind| &contest.folder.tasks[kind.places[0]]);
                match kinds.find(is_meant) {
                    Some(task) => {
                        let base = format!("http://{host}/visualiser/{key}/");
                        visualiser::file(task, &decoded(file), &base)
                    }
                    None => refusal(),
                }
            }
            ["", token] if self.keys.is_token(token) => {
                Reply::error(308, "the address ends with a slash")
                    .with("Location", format!("/{token}/"))
            }
            ["", token, route] if self.keys.is_token(token) => match route {
                "" => Reply::own_page(FRONT_END.with(&())),
                "view" => self.view(query, true),
                "further-view" => self.view(query, false),
                "live" => self.live(&decoded(query)),
                "replay" => self.asset(query),
                _ => Reply::error(404, "there is no such page"),
            },
            _ => refusal(),
        }
    }

    fn view(&self, query: &str, is_fresh: bool) -> Reply {
        let Some(view) = View::named(&query.split('&').map(decoded).collect::<Vec<_>>()) else {
            return Reply::error(404, "there is no such view");
        };
        let revision = match &view {
            View::Task { task, .. } if is_fresh => {
                live::task_revision(&self.latest.known().0, task)
            }
            _ => None,
        };
        let contest = if is_fresh { self.latest.fresh() } else { Ok(self.latest.known()) };
        // While the configuration has a fault, the page shows that fault.
        let (contest, version, view) = match contest {
            Ok((contest, version)) => (contest.clone(), version, view.data(&contest, self)),
            Err(error) => (self.latest.known().0, 0, Err(error)),
        };
        let error = view.as_ref().err().map(Error::to_string);
        let header = Header::of(&contest);
        Reply::json(&Answer { version, revision, header, view: view.ok(), error })
    }

    fn live(&self, task: &str) -> Reply {
        let (contest, _) = self.latest.known();
        Reply::json(&json!({
            "revision": live::task_revision(&contest, task),
            "version": self.latest.version(),
            "now": Timestamp::now(),
            "runs": live::live_runs(&contest.folder.store),
        }))
    }

    fn asset(&self, query: &str) -> Reply {
        let bytes = URL_SAFE_NO_PAD.decode(query).unwrap_or_default();
        let Ok(asset) = serde_json::from_slice::<Asset>(&bytes) else {
            return Reply::error(404, "there is no such file");
        };
        let reply = match asset.make(&self.latest.known().0, "./#back") {
            Ok((_, page)) if asset.r#type == AssetType::Replay => return Reply::own_page(page),
            Ok((Some(Media::Html), bytes)) => Reply::new(HTML, bytes),
            Ok((Some(Media::Svg), bytes)) => Reply::new("image/svg+xml", bytes),
            Ok((Some(Media::Png), bytes)) => Reply::new("image/png", bytes),
            Ok((None, bytes)) => Reply::new(TEXT, bytes),
            // The page shows this in the picture's place.
            Err(cause) if asset.r#type == AssetType::Picture => {
                return Reply::new(TEXT, format!("No picture: {cause}"));
            }
            Err(cause) => return Reply::error(404, cause),
        };
        // An asset's address changes with its content.
        reply.with("Cache-Control", "private, max-age=86400")
    }
}

impl Addresses for Routes {
    fn of(&self, asset: Asset) -> Option<String> {
        let query = URL_SAFE_NO_PAD.encode(serde_json::to_vec(&asset).ok()?);
        Some(match asset.r#type {
            AssetType::Replay => format!("replay?{query}"),
            _ => format!("/asset/{}?{query}", self.keys.key("asset", &query)),
        })
    }

    fn visualiser(&self, task: &TaskFile) -> Option<String> {
        let key = self.keys.key("visualiser", task.kind.name());
        task.kind.settings().visualiser.as_ref().map(|_| format!("/visualiser/{key}/"))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

fn refusal() -> Reply {
    Reply::error(403, "open the whole address that `runner dashboard` has printed")
}
