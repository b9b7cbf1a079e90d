//! Draws the final state of a small scene as text.

use anstyle::{Color, Reset, RgbColor};

use super::legend;
use super::options::DisplayOptions;
use super::subject::Subject;
use crate::scene::colour::{self, Rgb, text_colour_on};
use crate::scene::{Arrival, CLOSED, ENTRY_ONLY, Role, Scene, Square, Style, Trail};

const MAX_ROWS: usize = 200;
const MAX_LEGEND_COLUMNS: usize = 100;

/// The colours that the terminal supports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colours {
    None,
    Indexed,
    Full,
}

impl Colours {
    fn of(self, [red, green, blue]: Rgb) -> Option<Color> {
        let colour = RgbColor(red, green, blue);
        match self {
            Colours::None => None,
            Colours::Indexed => Some(anstyle_lossy::rgb_to_xterm(colour).into()),
            Colours::Full => Some(colour.into()),
        }
    }
}

/// What one square shows.
#[derive(Clone)]
struct Cell {
    text: String,
    /// Fills the square where there are no colours.
    glyph: char,
    background: Rgb,
}

impl Cell {
    fn of(style: &Style, options: DisplayOptions) -> Self {
        let is_muted = options.wasted && style.role == Role::Progress;
        let glyph = if is_muted { '.' } else { style.glyph };
        Self { text: style.label.clone(), glyph, background: options.fill(style) }
    }

    fn write(&self, out: &mut String, width: usize, colours: Colours) {
        let filler = if colours == Colours::None { self.glyph } else { ' ' };
        let room = width.saturating_sub(self.text.chars().count());
        let text = std::iter::repeat_n(filler, room).chain(self.text.chars()).take(width);
        let (fill, foreground) =
            (colours.of(self.background), colours.of(text_colour_on(self.background)));
        let style = anstyle::Style::new().bg_color(fill).fg_color(foreground);
        *out += &style.render().to_string();
        out.extend(text);
    }
}

/// Returns the board, the verdict and the legend, or an error if they do not fit in `columns`.
pub(crate) fn terminal(
    subject: &Subject,
    options: DisplayOptions,
    colours: Colours,
    columns: usize,
) -> Result<String, String> {
    let scene = subject.scene;
    let has_sides = !scene.sides.is_empty();
    let narrowest = if has_sides { 3 * scene.width + 1 } else { scene.width };
    if narrowest > columns || scene.height > MAX_ROWS {
        return Err(format!(
            "the picture needs {narrowest} columns and {} rows, and there is room for {columns} and {MAX_ROWS}",
            scene.height
        ));
    }
    // A character is about half as wide as it is high, so a square takes two if they fit.
    let width = if has_sides || 2 * scene.width <= columns { 2 } else { 1 };
    let cells = cells(scene, options);
    let rows = if has_sides {
        bordered(scene, &cells, options)
    } else {
        cells
            .chunks(scene.width)
            .map(|row| row.iter().map(|cell| (cell.clone(), width)).collect())
            .collect()
    };
    let reset = if colours == Colours::None { String::new() } else { Reset.to_string() };
    let mut out = String::new();
    for row in rows {
        row.iter().for_each(|(cell, width)| cell.write(&mut out, *width, colours));
        out += &format!("{reset}\n");
    }
    let lines = subject.verdict_lines().map(|line| line.replace(char::is_control, ""));
    out += &lines.collect::<Vec<_>>().join("\n");
    let styles = options.legend(scene, scene.duration);
    let lengths = styles.iter().map(|style| style.name.len() + 3);
    let positions = legend::positions(lengths, 2, columns.min(MAX_LEGEND_COLUMNS));
    for (mut style, (column, _)) in styles.into_iter().zip(positions) {
        if style.role == Role::Disc && style.label.is_empty() {
            // A terminal shows a collected badge in lower case, so the legend gives an example.
            style.label = "b".into();
        }
        out += if column == 0 { "\n" } else { "  " };
        Cell::of(&style, options).write(&mut out, 2, colours);
        out += &format!("{reset} {}", style.name);
    }
    Ok(out + "\n")
}

fn cells(scene: &Scene, options: DisplayOptions) -> Vec<Cell> {
    let of = |style| Cell::of(scene.style_of(style), options);
    let mut cells: Vec<Cell> = scene.squares_at(scene.duration).into_iter().map(of).collect();
    for actor in &scene.actors {
        for pair in actor.poses.windows(2) {
            let (from, to) = (pair[0].square, pair[1].square);
            if options.wasted && pair[1].wasted {
                cells[to as usize] =
                    Cell::of(&Style::square("", actor.colour.high_contrast(), '*'), options);
            } else if actor.trail == Trail::Thick && pair[1].arrival == Arrival::Walked {
                let cell = &mut cells[from as usize];
                cell.text = arrow(scene, from, to).to_string();
                cell.background = colour::mix(cell.background, options.rgb(actor.colour), 0.45);
            }
        }
    }
    for badge in &scene.badges {
        let cell = &mut cells[badge.square as usize];
        match badge.collected_at {
            Some(_) => cell.text = scene.style_of(badge.style).label.to_lowercase(),
            None => *cell = of(badge.style),
        }
    }
    for pose in scene.actors.iter().map(|actor| actor.last_pose()) {
        cells[pose.square as usize] = of(scene.sprites[pose.sprite as usize].style);
    }
    for &square in &scene.faults {
        let cell = &mut cells[square as usize];
        (cell.glyph, cell.background) = ('!', options.rgb(colour::FAULT));
        if cell.text.is_empty() {
            cell.text = "!".into();
        }
    }
    cells
}

fn arrow(scene: &Scene, from: Square, to: Square) -> char {
    let (from, to) = (scene.position(from), scene.position(to));
    match () {
        () if to.0 < from.0 => '←',
        () if to.0 > from.0 => '→',
        () if to.1 < from.1 => '↑',
        () => '↓',
    }
}

/// The cells and their widths, with a line between squares. An arrowhead is a one-way passage.
fn bordered(scene: &Scene, cells: &[Cell], options: DisplayOptions) -> Vec<Vec<(Cell, usize)>> {
    let index =
        |x: usize, y: usize| (x < scene.width && y < scene.height).then(|| y * scene.width + x);
    let mark = |at: Option<usize>, side: usize| at.map(|at| scene.sides[at][side]);
    // The line on the top side of (x, y), or else on its left side.
    let border = |x: usize, y: usize, is_top: bool| {
        let (before, sides, marks) = if is_top {
            (index(x, y.wrapping_sub(1)), (1, 0), ["──", " ^", " v"])
        } else {
            (index(x.wrapping_sub(1), y), (2, 3), ["│", "<", ">"])
        };
        match (mark(before, sides.0), mark(index(x, y), sides.1)) {
            (Some(ENTRY_ONLY), _) => marks[1],
            (_, Some(ENTRY_ONLY)) => marks[2],
            (Some(CLOSED), _) | (_, Some(CLOSED)) => marks[0],
            _ => "",
        }
    };
    let corner = |x: usize, y: usize| {
        let (left, above) = (x.wrapping_sub(1), y.wrapping_sub(1));
        let arms = [
            border(x, above, false),
            border(x, y, true),
            border(x, y, false),
            border(left, y, true),
        ];
        let bits = arms
            .iter()
            .rev()
            .fold(0, |bits, arm| 2 * bits + usize::from(arm.starts_with(['─', '│'])));
        " ╵╶└╷│┌├╴┘─┴┐┤┬┼".chars().nth(bits).unwrap_or(' ').to_string()
    };
    let line = |text: String, width| {
        (Cell { text, glyph: ' ', background: options.rgb(colour::FLOOR) }, width)
    };
    let mut rows = Vec::new();
    for y in 0..=scene.height {
        let (mut top, mut middle) = (Vec::new(), Vec::new());
        for x in 0..=scene.width {
            top.push(line(corner(x, y), 1));
            middle.push(line(border(x, y, false).into(), 1));
            top.extend((x < scene.width).then(|| line(border(x, y, true).into(), 2)));
            middle.extend(index(x, y).map(|at| (cells[at].clone(), 2)));
        }
        rows.push(top);
        rows.extend((y < scene.height).then_some(middle));
    }
    rows
}
