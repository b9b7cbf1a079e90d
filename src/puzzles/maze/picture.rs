//! A maze and the route that the judge walked.

use super::{Maze, judge};
use crate::scene::{Actor, Pose, Scene, Style, Trail, colour};

pub(super) fn scene(maze: &Maze, answer: Option<&str>) -> Scene {
    let mut scene = Scene::new(maze.width, maze.height, "step");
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

    let figure = scene.add_figure(Style::disc("route", colour::BLUE, '@'), Vec::new());
    let mut walker = Actor::new(colour::BLUE, Trail::Bold, Pose::new(0, start, figure));
    let mut last = start;
    let verdict = judge::judge(maze, answer, |square| {
        last = locate(&scene, square);
        if maze.open[square] {
            scene.duration += 1;
            walker.poses.push(Pose::new(scene.duration, last, figure));
        }
    });
    scene.faults.extend(verdict.is_err().then_some(last));
    scene.actors.push(walker);
    scene
}
