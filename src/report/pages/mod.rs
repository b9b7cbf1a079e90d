//! The report: the front end with a fixed part of the views, as files that open from disk.
//!
//! `index.html` holds the views of the whole contest. Each task has a script with its own, since a
//! page on disk may load nothing else.

mod gallery;
mod selection;
mod site;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

use self::gallery::{Drawing, Gallery};
use self::selection::Selection;
pub(crate) use self::site::Site;
use super::assets::Addresses;
use super::contest::Contest;
use super::front_end::FRONT_END;
use super::views::{self, Header, View};
use crate::base::Error;
use crate::draw::page::compress;
use crate::results::Attempt;

/// What [`write_report`] made.
#[derive(Default, Serialize)]
#[serde(tag = "type", rename = "report")]
pub(crate) struct Written {
    /// The front page's path; None if there are no tasks.
    pub(crate) page: Option<String>,
    pub(crate) tasks: usize,
    pub(crate) replays: usize,
    /// The malformed tasks, and the kept answers that are invalid.
    #[serde(skip)]
    pub(crate) faults: Vec<String>,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

/// By [`View::key`].
type Views = BTreeMap<String, ViewEntry>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum ViewEntry {
    View(Box<RawValue>),
    Error(String),
    /// The key of another view, for which this entry is an alias.
    SameAs(String),
}

#[derive(Serialize)]
struct FrontPage<'a> {
    header: Header<'a>,
    views: Views,
    /// By task: the address of its script.
    scripts: BTreeMap<&'a str, String>,
}

pub(crate) fn write_report(contest: &Contest, site: Site) -> Result<Written, Error> {
    let (selection, gallery) = (Selection::of(contest), Gallery::new(contest, &site));
    let scripts = contest.folder.map(|file| {
        let place = contest.place_of(&file.name).expect("it is one of the folder's tasks");
        gallery.add_kept(place)?;
        let views = views_of_task(contest, place, &selection, &gallery);
        let script = format!("receive(document.currentScript, \"{}\");\n", compress(&views));
        site.add(&file.name, "js", script.as_bytes())
    });
    let scripts = contest.folder.tasks.iter().zip(scripts).map(|(file, it)| Ok((&*file.name, it?)));
    let mut views: Views = selection.views.iter().map(|it| hold(it, contest, &gallery)).collect();
    views.extend(
        selection.defaults.iter().map(|(view, same)| (view.key(), ViewEntry::SameAs(same.key()))),
    );
    let scripts = scripts.collect::<Result<_, Error>>()?;
    let page = FRONT_END.with(&FrontPage { header: Header::of(contest), views, scripts });

    let mut warnings = contest.warnings();
    let replays = gallery.replays();
    warnings.extend(faulty_rivals(contest).into_iter().chain(gallery.warnings()));
    Ok(Written {
        page: Some(site.finish(&page)?.to_string_lossy().into()),
        tasks: contest.tasks.len(),
        replays,
        faults: views::faults(contest),
        warnings,
    })
}

fn hold(view: &View, contest: &Contest, addresses: &dyn Addresses) -> (String, ViewEntry) {
    let data = view.data(contest, addresses);
    (view.key(), data.map_or_else(|error| ViewEntry::Error(error.to_string()), ViewEntry::View))
}

fn views_of_task(
    contest: &Contest,
    place: usize,
    selection: &Selection,
    gallery: &Gallery,
) -> Views {
    let (view, steps) = selection.of_task(contest, place);
    let trial = |step: usize| {
        let (task, run) =
            (contest.folder.tasks[place].name.clone(), contest.steps[step].id().into());
        let view = View::Trial { task, run, which: String::new() };
        match selection.drawn.contains(&(place, step)) {
            true => hold(&view, contest, &Drawing(gallery)),
            false => hold(&view, contest, gallery),
        }
    };
    let mut views: Views = steps.into_iter().map(trial).collect();
    let is_among_the_worst = selection.drawn.iter().any(|(worst, _)| *worst == place);
    views.extend([match is_among_the_worst {
        true => hold(&view, contest, &Drawing(gallery)),
        false => hold(&view, contest, gallery),
    }]);
    views
}

fn faulty_rivals(contest: &Contest) -> Option<String> {
    let tasks = contest.folder.tasks.iter().zip(&contest.tasks);
    let mut faulty = tasks.filter_map(|(file, state)| match &state.kept.rival.as_ref()?.attempt {
        Attempt::Invalid(reason) => Some((&file.name, reason)),
        _ => None,
    });
    let ((task, reason), count) = (faulty.next()?, 1 + faulty.count());
    let side = &contest.request.against.as_ref()?.label;
    Some(format!("{side}: {count} of its answers are invalid, such as {task}: {reason}"))
}
