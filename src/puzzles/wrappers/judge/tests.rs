use std::fs;
use std::path::PathBuf;

use super::*;
use crate::base::Rng;
use crate::puzzles::wrappers::action::parse_routes;
use crate::puzzles::wrappers::parse::parse;

fn verdict(task: &str, purchases: &str, answer: &str) -> Result<u64, String> {
    let mine = parse(task, purchases).unwrap_or_else(|error| panic!("{task}: {error}"));
    let routes = parse_routes(answer).map_err(|error| error.to_string())?;
    replay(&mine, &routes, &mut ()).map_err(|fault| fault.to_string())
}

fn corridor(length: usize, boosters: &str) -> String {
    format!("(0,0),({length},0),({length},1),(0,1)#(0,0)##{boosters}")
}

#[test]
fn time_counts_steps_and_not_actions() {
    let task = corridor(5, "X(0,0)");
    assert_eq!(verdict(&task, "", "DDD"), Ok(3));
    assert_eq!(verdict(&task, "", "DDDZ#DDDDDDDD"), Ok(4));
    assert_eq!(verdict(&task, "C", "CDD#DDD"), Ok(4));
}

#[test]
fn wheels_add_their_time_and_stop_at_walls() {
    assert_eq!(verdict(&corridor(4, ""), "F", "FDD"), Ok(3));
    let answer = format!("FF{}", "D".repeat(100));
    assert_eq!(verdict(&corridor(201, ""), "FF", &answer), Ok(102));
    assert!(verdict(&corridor(202, ""), "FF", &answer).is_err());
}

#[test]
fn each_fault_names_its_step_worker_and_square() {
    let task = "(0,0),(5,0),(5,2),(0,2)#(0,0)#(2,1),(3,1),(3,2),(2,2)#X(1,0)";
    for (purchases, answer, message) in [
        ("", "DDW", "step 3, worker 1 at (2,0): W runs into the wall at (2,1)"),
        ("LC", "DC#LS", "step 4, worker 2 at (1,0): S leaves the mine at (1,-1)"),
        ("", "F", "step 1, worker 1 at (0,0): F needs a booster F in stock"),
        ("B", "B(1,1)", "step 1, worker 1 at (0,0): B(1,1) attaches an arm where"),
        ("B", "B(2,2)", "step 1, worker 1 at (0,0): B(2,2) attaches an arm that shares no"),
        ("R", "DR", "step 2, worker 1 at (1,0): R plants a beacon on"),
        ("R", "RT(1,0)", "step 2, worker 1 at (0,0): T(1,0) jumps to a square with no beacon"),
        ("C", "C", "step 1, worker 1 at (0,0): C clones on a square that is not an X"),
        ("", "DDD", "after step 3, 1 square is unwrapped, the first at (0,1)"),
        ("", "", "after step 0, 9 squares are unwrapped, the first at (0,0)"),
    ] {
        let fault = verdict(task, purchases, answer).unwrap_err();
        assert!(fault.starts_with(message), "{answer}: {fault}");
    }
}

#[test]
fn an_observer_hears_each_event_before_its_turn_ends() {
    struct Log(Vec<String>);
    impl Observer for Log {
        fn wrapped(&mut self, square: Point) {
            self.0.push(format!("wrap{square}"));
        }
        fn drilled(&mut self, square: Point) {
            self.0.push(format!("drill{square}"));
        }
        fn collected(&mut self, booster: Booster, square: Point) {
            self.0.push(format!("{}{square}", booster.letter()));
        }
        fn turn_ended(&mut self, turn: &Turn) {
            let Turn { step, number, action, worker, stock } = turn;
            let held: u32 = stock.iter().sum();
            self.0.push(format!("[{step} {number} {} {} {held}]", action.unwrap(), worker.drill));
        }
    }
    let mine = parse("(1,0),(3,0),(3,1),(1,1)#(1,0)##L(1,0)", "F").unwrap();
    let mut log = Log(Vec::new());
    assert_eq!(replay(&mine, &parse_routes("LA").unwrap(), &mut log), Ok(2));
    assert_eq!(log.0.join(" "), "wrap(1,0) wrap(2,0) L(1,0) [1 0 L 30 1] drill(0,0) [2 0 A 29 1]");
}

/// Counts the turns, and notes when and by whom each square is wrapped.
#[derive(Default)]
struct Tally {
    turns: usize,
    fresh: Vec<Point>,
    wrapped: Vec<(Point, u64, usize)>,
    /// How many of them by a worker whose route had ended.
    by_idlers: usize,
}

impl Observer for Tally {
    fn wrapped(&mut self, square: Point) {
        self.fresh.push(square);
    }

    fn turn_ended(&mut self, turn: &Turn) {
        self.turns += 1;
        self.by_idlers += if turn.action.is_none() { self.fresh.len() } else { 0 };
        self.wrapped.extend(self.fresh.drain(..).map(|square| (square, turn.step, turn.number)));
    }
}

fn tally(mine: &Mine, routes: &[impl Route]) -> (Result<u64, Fault>, Tally) {
    let mut tally = Tally::default();
    (replay(mine, routes, &mut tally), tally)
}

#[test]
fn idle_clones_add_one_turn_each() {
    let mine = parse(&corridor(2000, "X(0,0)"), &"C".repeat(400)).unwrap();
    let answer = "C".repeat(400) + &"D".repeat(1998);
    let (steps, tally) = tally(&mine, &parse_routes(&answer).unwrap());
    assert_eq!((steps, tally.turns), (Ok(2398), 2398 + 400));
}

#[test]
fn an_idle_worker_wraps_what_a_drill_uncovers_just_as_one_that_waits() {
    // Two walls hide (5,3) from a long arm at (2,3). Diggers then wander about at random.
    let task = "(0,0),(7,0),(7,7),(0,7)#(2,3)#(3,1),(5,1),(5,6),(3,6)#X(2,3)";
    let mine = parse(task, "CCBBBLLLL").unwrap();
    let mut by_idlers = 0;
    for seed in 0..600 {
        let mut rng = Rng::new(seed);
        let mut digger = || {
            let mut at = mine.start;
            let ways = (0..45).map(|_| rng.below(4)).filter(|&way| {
                mine.index(at + Point::STEPS[way])
                    .inspect(|_| at = at + Point::STEPS[way])
                    .is_some()
            });
            [Action::Drill; 2].into_iter().chain(ways.map(|way| Action::MOVES[way])).collect()
        };
        let idler = (2..5).map(|x| Action::Attach(Point::new(x, 0))).collect();
        let mut routes: [Vec<Action>; 3] = [idler, digger(), digger()];
        routes.rotate_right(seed as usize % 3);
        routes[0].splice(..0, [Action::Clone; 2]);
        let (verdict, skipping) = tally(&mine, &routes);
        let steps = (0..3).map(|birth| birth + routes[birth].len()).max().unwrap();
        (0..3).for_each(|birth| routes[birth].resize(steps - birth, Action::Wait));
        let (expected, waiting) = tally(&mine, &routes);
        assert_eq!((verdict, skipping.wrapped), (expected, waiting.wrapped), "seed {seed}");
        by_idlers += skipping.by_idlers;
    }
    assert!(by_idlers > 20, "{by_idlers}");
}

fn shared(file: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("RUNNER_SHARED").expect("RUNNER_SHARED is set"));
    fs::read_to_string(folder.join("wrappers").join(file)).expect(file)
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn agrees_with_the_organisers_checker() {
    let cases = shared("replay-cases.tsv");
    assert_eq!(cases.lines().skip(1).count(), 900);
    for case in cases.lines().skip(1) {
        let fields: Vec<_> = case.split('\t').collect();
        let found = verdict(fields[0], fields[2], fields[1]);
        assert_eq!(found.as_ref().ok(), fields[3].parse().ok().as_ref(), "{case}\n{found:?}");
    }
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn agrees_with_the_organisers_examples() {
    let times: [&[u64]; 4] = [&[48, 34, 46], &[60], &[28], &[28, 46]];
    for (task, times) in (1..).zip(times) {
        let file = |ending: &str| shared(&format!("examples/example-0{task}{ending}"));
        let purchases = if task == 4 { file(".buy") } else { String::new() };
        for (answer, &time) in (1..).zip(times) {
            let found = verdict(&file(".desc"), &purchases, &file(&format!("-{answer}.sol")));
            assert_eq!(found, Ok(time), "example {task}-{answer}");
        }
    }
}
