//! A maze and the route that the judge walked.

use super::judge;
use super::map::Maze;
use crate::scene::{Actor, Description, Pose, Scene, Style, Trail, colour, counted};
use crate::solve::Score;

const GOAL: &str = "Walk from the start to the goal in the fewest steps.";
/// Each letter that the judge takes as a move, and its description.
const MOVES: [(char, &str); 5] = [
    ('L', "goes left: L"),
    ('R', "goes right: R"),
    ('U', "goes up: U"),
    ('G', "goes up: G"),
    ('D', "goes down: D"),
];

pub(super) fn scene(maze: &Maze, answer: Option<&str>) -> Scene {
    let mut scene = Scene::new(maze.width, maze.height, "step");
    scene.description = Description::new("Maze", GOAL);
    let styles = [Style::wall(), Style::floor("")].map(|style| scene.style(style));
    let rows = maze.open.chunks(maze.stride()).skip(1).take(maze.height);
    let squares = rows.flat_map(|row| &row[1..=maze.width]);
    scene.squares = squares.map(|&open| styles[usize::from(open)]).collect();
    let locate = |scene: &Scene, square| {
        let (x, y) = maze.place(square);
        scene.square(x, y)
    };
    let start = locate(&scene, maze.start);
    scene.add_badge(start, Style::disc("start", colour::SKY, 'S'), 0);
    scene.add_badge(locate(&scene, maze.goal), Style::disc("goal", colour::ORANGE, 'E'), 0);
    let Some(answer) = answer else { return scene };

    let sprite = scene.add_sprite(Style::disc("route", colour::BLUE, '@'), Vec::new());
    let mut walker = Actor::new(colour::BLUE, Trail::Thick, Pose::new(0, start, sprite));
    let mut last = start;
    scene.actions = MOVES.map(|(_, text)| text.into()).into();
    let verdict = judge::judge(maze, answer, |letter, target| {
        scene.duration += 1;
        last = target.map_or(last, |square| locate(&scene, square));
        let action = MOVES.iter().position(|&(known, _)| known == letter.to_ascii_uppercase());
        match action {
            Some(action) if target.is_some_and(|square| maze.open[square]) => {
                let pose = Pose::new(scene.duration, last, sprite);
                walker.poses.push(Pose { action: action as u32, ..pose });
            }
            Some(action) => scene.refuse_action(0, MOVES[action].1),
            None => scene.refuse_action(0, format!("{letter:?}")),
        }
    });
    match verdict {
        Ok(Score::Cost(steps)) => {
            scene.description.outcome = format!("Reaches the goal in {}", counted(steps, "step"));
        }
        Ok(_) => {
            scene.description.outcome = "Impossible: there is no route".into();
            scene.description.detail = "Walls separate the start from the goal.".into();
        }
        Err(_) => scene.mark_fault(last, walker.last_pose().square),
    }
    scene.actors.push(walker);
    scene
}
