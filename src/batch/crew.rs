//! The worker threads: each pulls jobs from one queue, and then helps those still at work.
//!
//! Nothing below this uses rayon. A rayon thread that waits steals other jobs, which could bury
//! one task's deadline under another task's ten minutes.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::search::Search;
use crate::base::Error;

const STACK_BYTES: usize = 8 << 20;

pub(super) struct Crew(ThreadPool);

/// The thread that holds a job.
pub(super) struct Worker<'a> {
    pub(super) index: usize,
    board: &'a Board,
}

impl Crew {
    pub(super) fn new(threads: usize) -> Result<Self, Error> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        pool.map(Self).map_err(|cause| {
            Error::cannot_start(format_args!("cannot start {threads} threads: {cause}"))
        })
    }

    /// Does the jobs in order, and returns when all are done. `on_help` hears when a thread joins
    /// a search, and when it leaves.
    pub(super) fn work<J: Send>(
        &self,
        jobs: impl IntoIterator<Item = J>,
        work: impl Fn(J, &Worker) + Sync,
        on_help: impl Fn(usize, Option<&Search>) + Sync,
    ) {
        let (sender, queue) = crossbeam_channel::unbounded();
        jobs.into_iter().for_each(|job| sender.send(job).expect("the queue is open"));
        let notices = Notices { pulling: self.0.current_num_threads(), searches: Vec::new() };
        let board = Board { notices: Mutex::new(notices), changed: Condvar::new() };
        self.0.broadcast(|thread| {
            let worker = Worker { index: thread.index(), board: &board };
            let pull = || queue.try_iter().for_each(|job| work(job, &worker));
            // Even after a panic the others must hear that this thread will post no more.
            let pulled = catch_unwind(AssertUnwindSafe(pull));
            board.change(|notices| notices.pulling -= 1);
            pulled.unwrap_or_else(|panic| resume_unwind(panic));
            while let Some((search, lane)) = board.join() {
                on_help(worker.index, Some(&search));
                search.run_lane(lane);
                on_help(worker.index, None);
                board.leave(&search);
            }
        });
    }
}

impl Worker<'_> {
    /// Runs the first lane of a search that idle threads may join, and waits for all its lanes.
    pub(super) fn lead(&self, search: &Arc<Search>) {
        let notice = Notice { search: search.clone(), lanes: 1, open: true };
        self.board.change(|notices| notices.searches.push(notice));
        search.run_lane(0);
        self.board.leave(search);
        let is_running = |notices: &mut Notices| notices.about(search).is_some();
        drop(self.board.changed.wait_while(self.board.lock(), is_running));
    }
}

struct Board {
    notices: Mutex<Notices>,
    changed: Condvar,
}

struct Notices {
    /// Threads that may still post a search.
    pulling: usize,
    searches: Vec<Notice>,
}

struct Notice {
    search: Arc<Search>,
    lanes: usize,
    /// Once any lane has ended, a new one would end too, so nobody joins.
    open: bool,
}

impl Notices {
    fn about(&self, search: &Arc<Search>) -> Option<usize> {
        self.searches.iter().position(|notice| Arc::ptr_eq(&notice.search, search))
    }
}

impl Board {
    /// Waits for a lane in the search with the fewest; None once there can be no more.
    fn join(&self) -> Option<(Arc<Search>, usize)> {
        let mut notices = self.lock();
        loop {
            let open = notices.searches.iter_mut().filter(|it| it.open && it.search.wants_help());
            if let Some(notice) = open.min_by_key(|notice| notice.lanes) {
                notice.lanes += 1;
                return Some((notice.search.clone(), notice.lanes - 1));
            }
            if notices.pulling == 0 {
                return None;
            }
            notices = self.changed.wait(notices).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn leave(&self, search: &Arc<Search>) {
        self.change(|notices| {
            let place = notices.about(search).expect("a search is posted while it has lanes");
            let notice = &mut notices.searches[place];
            (notice.open, notice.lanes) = (false, notice.lanes - 1);
            if notice.lanes == 0 {
                notices.searches.remove(place);
            }
        });
    }

    fn change(&self, change: impl FnOnce(&mut Notices)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, Notices> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
