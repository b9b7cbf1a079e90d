//! `runner show`: in the terminal, and as PNG and GIF. `tests/pages/` opens the pages in a browser.

use std::fs::File;
use std::io::BufReader;

use crate::common::Sandbox;

const CORRIDOR: &str = "(0,0),(8,0),(8,3),(0,3)#(0,1)#(4,1),(5,1),(5,2),(4,2)#L(1,1);C(2,1);X(3,1)";
const FLOOR: [u8; 3] = [0xF7, 0xF5, 0xF0];

fn sandbox(task: &str, answer: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("task.txt", task);
    sandbox.write("answer", answer);
    sandbox
}

#[track_caller]
fn draws(task: &str, answer: &str, code: i32, picture: &[&str]) {
    sandbox(task, answer).run("show task.txt answer").exits(code).prints(&picture.join("\n"));
}

fn png_pixels(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    let file = BufReader::new(File::open(sandbox.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn a_mine_shows_each_workers_squares_boosters_and_drilled_walls() {
    let picture = ["..............__", "...l.c X▒▒ 1 2__", "..............__", "ok 13"];
    draws(CORRIDOR, "QQQQDDDCLDD#WDDSD", 0, &picture);
}

#[test]
fn an_invalid_answer_is_shown_up_to_its_fault() {
    draws(CORRIDOR, "DDDDDD", 1, &["  ........      ", "...l.c 1!!      ", "  ........      "]);
    draws(CORRIDOR, "D", 1, &["!!....!!!!!!!!!!", ".. 1 C!X██!!!!!!", "!!....!!!!!!!!!!"]);
    draws(CORRIDOR, "DB(1,?)D", 1, &["  ....          ", "..!1 C X██      "]);
    draws("#####\n#S E#\n#####", "RU", 1, &["████!!████", "██ S @ E██"]);
}

#[test]
fn wasted_steps_are_marked_and_counted() {
    let sandbox = sandbox("(0,0),(5,0),(5,1),(0,1)#(0,0)##", "DAZDDD");
    let ran = sandbox.run("show task.txt answer --wasted").exits(0);
    ran.prints("****.. 1..\n").prints("wasted steps: 3");
}

#[test]
fn the_step_onto_a_booster_is_not_wasted_but_the_one_after_it_is() {
    let sandbox = sandbox("(0,0),(6,0),(6,2),(0,2)#(0,0)##F(1,1)", "DWSDDD");
    let ran = sandbox.run("show task.txt answer --wasted").exits(1);
    ran.prints("!!.f........\n..**.... 1..").prints("wasted steps: 1,");
}

#[test]
fn a_maze_shows_its_route() {
    draws("#####\n#S  #\n###E#", "RRD", 0, &["██ S → ↓██", "██████ @██", "ok 3"]);
}

#[test]
fn a_dungeon_shows_the_route_and_the_water_that_rose_meanwhile() {
    let task = r#"{"x2","x1"} {"xx","xx"} {"xx","1x"} {"xx","x1"} 1 0"#;
    draws(task, "4\nEUU", 0, &["│~~│~↑│", "├──┘ ^│", "│ S ~↑│", "└─────┘"]);
}

#[test]
fn a_tiling_shows_its_rectangles() {
    let task = "+--+--+\n| 2   |\n+  +  +\n|    2|\n+--+--+\n";
    let answer = "+--+--+\n| 2|  |\n+  +  +\n|  | 2|\n+--+--+\n";
    draws(task, answer, 0, &["┌──┬──┐", "│ 2│  │", "│  │  │", "│  │ 2│", "└──┴──┘"]);
    draws(task, task, 1, &["│!2 !!│", "│     │", "│!! !2│"]);
}

#[test]
fn fog_covers_what_the_troll_has_not_seen() {
    let sandbox = Sandbox::new();
    sandbox.write("a.troll", sandbox.run("generate troll --seed 1").exits(0).stdout);
    sandbox.write("nothing", "");
    let clear_squares = |arguments| {
        let picture = sandbox.run(arguments).stdout;
        let letters = picture.lines().take(18).flat_map(|row| row.chars().step_by(2));
        letters.filter(|letter| !"░▓".contains(*letter)).count()
    };
    assert_eq!(clear_squares("show a.troll"), 18 * 18);
    assert_eq!(clear_squares("show a.troll nothing"), 5);
}

#[test]
fn a_gif_ends_on_the_picture_of_the_png() {
    let sandbox = sandbox(CORRIDOR, "QQQQDDDCLDD#WDDSD");
    sandbox.run("show task.txt --output bare.png").exits(0);
    sandbox.run("show task.txt answer --size 400 --output end.png").exits(0).prints("ok 13");
    sandbox.run("show task.txt answer --size 400 --output all.GIF").exits(0);
    let floor = |name| png_pixels(&sandbox, name).chunks(3).filter(|rgb| *rgb == FLOOR).count();
    assert!(floor("bare.png") > 10 * floor("end.png"));

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut gif = options.read_info(File::open(sandbox.path("all.GIF")).unwrap()).unwrap();
    let width = usize::from(gif.width());
    let (mut screen, mut frames) = (vec![0; 3 * width * usize::from(gif.height())], 0);
    while let Some(frame) = gif.read_next_frame().unwrap() {
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, rgba) in frame.buffer.chunks(4).enumerate().filter(|(_, rgba)| rgba[3] > 0) {
            let pixel = (top + at / across) * width + left + at % across;
            screen[3 * pixel..][..3].copy_from_slice(&rgba[..3]);
        }
        frames += 1;
    }
    assert_eq!(frames, 14);
    assert!(screen == png_pixels(&sandbox, "end.png"));
}

#[test]
fn what_cannot_be_drawn_is_refused_with_a_way_out() {
    let sandbox = sandbox("(0,0),(300,0),(300,1),(0,1)#(0,0)##", "");
    sandbox.run("show task.txt").exits(2).warns("needs 300 columns").warns("--output");
    sandbox.run("show task.txt --output a.jpg").exits(2).warns(".png, .gif or .html");
    sandbox.run("show task.txt --output missing/a.png").exits(2).warns("missing/a.png");
    let page = "<p>#####<br>#S E#<br>#####";
    sandbox.write("maze.html", page);
    sandbox
        .run("show maze.html --output ./maze.html")
        .exits(2)
        .warns("a file that this command reads");
    assert_eq!(sandbox.read("maze.html"), page);
}
