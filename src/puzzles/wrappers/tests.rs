use super::*;
use crate::solve::{Answer, Budget, Cancel, Ending, Incumbent, MemoryPool, SearchThread};

/// A square mine that is all corridor: a comb of dead ends, or one winding way.
pub(super) fn narrow(side: usize, is_winding: bool, boosters: &str) -> String {
    let wall = |x| {
        let low = usize::from(!is_winding || x % 4 == 1);
        let (right, high) = (x + 1, low + side - 1);
        format!("({x},{low}),({right},{low}),({right},{high}),({x},{high})")
    };
    let walls: Vec<_> = (1..side - 1).step_by(2).map(wall).collect();
    format!("(0,0),({side},0),({side},{side}),(0,{side})#(0,0)#{}#{boosters}", walls.join(";"))
}

fn strip() -> Mine {
    parse::parse("(0,0),(4,0),(4,1),(0,1)#(0,0)##", "B").unwrap()
}

#[test]
fn only_white_space_that_the_organisers_refuse_changes_a_submitted_answer() {
    let mine = strip();
    for loose in ["B(- 1,0)DD", "B(-0\n1,0)DD\n", "B(-1,0)\u{A0}DD", "B(-1,0)D\u{85}D"] {
        let strict = mine.submitted(loose.into());
        assert_eq!(strict.replace("01", "1"), "B(-1,0)DD");
        assert_eq!([mine.judge(loose), mine.judge(&strict)], [const { Ok(Score::Cost(3)) }; 2]);
    }
    let spaced = "B( -1 ,\t0 )\nD D\n";
    assert_eq!(mine.submitted(spaced.into()), spaced);
}

#[test]
fn a_mine_states_its_points_and_the_purchases_that_an_answer_could_use() {
    assert_eq!(strip().weight(), Some(2000.0));
    assert_eq!(Mine::purchases_enough_for("CB(1,2)DD#FWT(0,0)"), "CBF");
}

/// Runs a strategy in a pool of so many bytes, all of which it must give back.
fn in_memory(mine: &Mine, strategy: &Strategy<Mine>, bytes: u64) -> (Ending, Option<Answer>) {
    let (pool, incumbent) = (MemoryPool::new(bytes, 2), Incumbent::new(None, |_| {}));
    let budget = Budget::of_work(300_000, Cancel::default()).with_memory(pool.clone());
    let judge = |answer: &str| mine.judge(answer);
    let ending = (strategy.run)(mine, &mut SearchThread::new(budget, 0, &incumbent, &judge));
    assert!(pool.lease(bytes).is_some() && incumbent.fault().is_none());
    (ending, incumbent.found())
}

#[test]
fn an_exact_search_that_lacks_memory_proves_nothing() {
    let mine = parse::parse("(0,0),(6,0),(6,6),(0,6)#(0,0)##", "").unwrap();
    assert_eq!(in_memory(&mine, &ASTAR, 100 << 20).0, Ending::Proved);
    for bytes in [10 << 10, 100 << 10] {
        let (ending, answer) = in_memory(&mine, &ASTAR, bytes);
        assert!(ending != Ending::Proved && answer.is_some(), "{bytes}");
    }
}

#[test]
fn less_memory_leaves_the_greedy_answer_and_then_none() {
    let mine = parse::parse(&Mine::generate(&mut Rng::new(1), Some(50)).unwrap(), "").unwrap();
    let greedy = in_memory(&mine, &GREEDY, u64::MAX).1;
    let ample = in_memory(&mine, &ANNEAL, u64::MAX);
    assert_ne!(ample.1, greedy);
    assert_eq!(in_memory(&mine, &ANNEAL, 20 << 20), ample);
    assert_eq!(in_memory(&mine, &ANNEAL, 1 << 20), (Ending::GaveUp, greedy));
    assert_eq!(in_memory(&mine, &GREEDY, 1 << 10), (Ending::Stopped, None));
}
