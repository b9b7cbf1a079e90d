//! A scene as one HTML file that replays it. `web/replay/types.d.ts` describes the data.
//!
//! Long lists are stored column by column, each number as its difference from the one before,
//! which deflates to about a byte for each painted square.

use serde::Serialize;
use serde_json::{Value, json};

use super::options::DisplayOptions;
use super::page::Page;
use super::subject::Subject;
use crate::scene::{Actor, Arrival, Colour, Gauge, Scene, Trail, colour};

/// Browsers refuse larger canvases.
const MAX_SIDE: usize = 16_384;
const MAX_SQUARES: usize = 4096 * 4096;
/// More marks than this would make the page slow.
const MAX_MARKS: usize = 5000;

const PAGE: Page = Page {
    body: include_str!("web/replay/replay.html"),
    policy: "script-src 'unsafe-inline'",
    style: include_str!("web/replay/replay.css"),
    scripts: &[
        include_str!("web/replay/recording.js"),
        include_str!("web/replay/camera.js"),
        include_str!("web/replay/display.js"),
        include_str!("web/replay/layers.js"),
        include_str!("web/replay/board.js"),
        include_str!("web/replay/cursor.js"),
        include_str!("web/replay/player.js"),
        include_str!("web/replay/marks.js"),
        include_str!("web/replay/panel.js"),
        include_str!("web/replay/commands.js"),
        include_str!("web/replay/replay.js"),
    ],
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    metadata: Value,
    squares: &'a [u16],
    sides: &'a str,
    sides_from: &'a [u32],
    paints: [Vec<i32>; 3],
    actors: Vec<ActorData<'a>>,
    gauges: Vec<GaugeData<'a>>,
    faults: Vec<i32>,
}

#[derive(Serialize)]
struct ActorData<'a> {
    colour: Colour,
    trail: Trail,
    poses: [Vec<i32>; 6],
    gauges: Vec<GaugeData<'a>>,
}

#[derive(Serialize)]
struct GaugeData<'a> {
    name: &'a str,
    changes: [Vec<i32>; 2],
}

/// Returns the page, or an error if the scene is too large. The page links to `report_url`.
pub(crate) fn replay_page(
    subject: &Subject,
    options: DisplayOptions,
    report_url: Option<&str>,
) -> Result<String, String> {
    let scene = subject.scene;
    if scene.width.max(scene.height) > MAX_SIDE || scene.squares.len() > MAX_SQUARES {
        return Err(format!("a replay holds at most {MAX_SQUARES} squares, {MAX_SIDE} to a side"));
    }
    Ok(PAGE.with(&Data {
        metadata: metadata(subject, options, report_url),
        squares: &scene.squares,
        sides: str::from_utf8(scene.sides.as_flattened()).expect("sides are ASCII"),
        sides_from: &scene.sides_from,
        paints: columns(&scene.paints, |paint| [paint.time, paint.square, paint.style.into()]),
        actors: scene.actors.iter().map(actor).collect(),
        gauges: gauges(&scene.gauges),
        faults: columns(&scene.faults, |&square| [square]).concat(),
    }))
}

fn metadata(subject: &Subject, options: DisplayOptions, report_url: Option<&str>) -> Value {
    let scene: &Scene = subject.scene;
    json!({
        "name": subject.name,
        "verdict": subject.verdict_line(),
        "valid": subject.verdict.as_ref().map(Result::is_ok),
        "description": scene.description,
        "reportUrl": report_url,
        "showWaste": options.wasted,
        "width": scene.width,
        "height": scene.height,
        "numbering": scene.numbering,
        "recordsWaste": scene.records_waste,
        "unit": scene.unit,
        "duration": scene.duration,
        "styles": scene.styles,
        "legend": scene.legend(),
        "badges": scene.badges,
        "sprites": scene.sprites,
        "actions": scene.actions,
        "refused": scene.refused,
        "marks": &scene.marks[..scene.marks.len().min(MAX_MARKS)],
        "namedSquare": scene.named_square,
        "rings": scene.rings(),
        "palette": {
            "background": colour::BACKGROUND,
            "foreground": colour::FOREGROUND,
            "floor": colour::FLOOR,
            "muted": colour::MUTED,
            "fault": colour::FAULT,
        },
    })
}

fn actor(actor: &Actor) -> ActorData<'_> {
    let poses = columns(&actor.poses, |pose| {
        let jumped = pose.arrival == Arrival::Jumped;
        [pose.time, pose.square, pose.sprite, jumped.into(), pose.wasted.into(), pose.action]
    });
    ActorData { colour: actor.colour, trail: actor.trail, poses, gauges: gauges(&actor.gauges) }
}

fn gauges(gauges: &[Gauge]) -> Vec<GaugeData<'_>> {
    let changes = |gauge: &Gauge| columns(&gauge.changes, |&change| change.into());
    gauges.iter().map(|gauge| GaugeData { name: &gauge.name, changes: changes(gauge) }).collect()
}

/// Transposes `rows` into one list for each field, and delta-encodes each list.
fn columns<T, const N: usize>(rows: &[T], fields: impl Fn(&T) -> [u32; N]) -> [Vec<i32>; N] {
    std::array::from_fn(|column| {
        let mut previous = 0;
        let values = rows.iter().map(|row| fields(row)[column]);
        values
            .map(|value| value.wrapping_sub(std::mem::replace(&mut previous, value)) as i32)
            .collect()
    })
}
