//! The sampler's queue and threads.
//!
//! One thread does all the work while it is quick. A second stands by, and takes the next job when the
//! first has been held up; then a third stands by. So a slow or hanging tree delays no other.
//!
//! The threads keep the host's priority. At a lower one, the agent's builds and tests would starve
//! them just when a check needs its sample.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::Tally;

const MAX_THREADS: usize = 16;
const MAX_QUEUED: usize = 16_384;
/// How long a job waits for the threads that are at work.
const HANDOVER: Duration = Duration::from_millis(3);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    /// Finds the work tree of a path that a session named.
    Resolve(String),
    /// Reads the work tree with this root.
    Sample(PathBuf),
}

impl Job {
    fn path(&self) -> &Path {
        match self {
            Self::Resolve(named) => Path::new(named),
            Self::Sample(root) => root,
        }
    }

    /// Where a folder hangs, all paths below it would hang too, and each would take a thread.
    fn must_wait_for(&self, running: &Self) -> bool {
        match (self, running) {
            (Self::Resolve(_), Self::Resolve(_)) => self.path().starts_with(running.path()),
            _ => self == running,
        }
    }
}

/// Stands for some jobs and those that follow from them. Each holds a weak copy until it is done.
#[derive(Clone, Debug, Default)]
pub struct Ticket(Arc<()>);

impl Ticket {
    pub fn is_done(&self) -> bool {
        Arc::weak_count(&self.0) == 0
    }
}

/// Does a job, and returns the one that follows from it.
type Work = dyn Fn(&Job) -> Option<Job> + Send + Sync;

pub struct Jobs(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    wake: Condvar,
    tally: Arc<Tally>,
    work: Box<Work>,
}

#[derive(Default)]
struct State {
    /// Each job is in it once, however often it was asked for.
    queue: VecDeque<Job>,
    tickets: HashMap<Job, Vec<Weak<()>>>,
    /// Oldest first.
    running: Vec<Running>,
    threads: usize,
    is_closed: bool,
}

struct Running {
    job: Job,
    began: Instant,
    tickets: Vec<Weak<()>>,
}

impl Jobs {
    pub fn new(tally: Arc<Tally>, work: Box<Work>) -> Self {
        Self(Arc::new(Shared {
            state: Mutex::default(),
            wake: Condvar::new(),
            tally,
            work,
        }))
    }

    /// The first call starts the first thread.
    pub fn add(&self, jobs: impl IntoIterator<Item = Job>) -> io::Result<Ticket> {
        let (mut state, ticket) = (self.0.lock(), Ticket::default());
        if state.threads == 0 {
            self.0.spawn(&mut state)?;
        }
        let room = MAX_QUEUED.saturating_sub(state.queue.len());
        for job in jobs.into_iter().take(room) {
            state.push(job, vec![Arc::downgrade(&ticket.0)]);
        }
        self.0.note_load(&state);
        self.0.wake.notify_one();
        Ok(ticket)
    }

    /// The paths of the jobs that have run for longer than `time`.
    pub fn slower_than(&self, time: Duration) -> Vec<PathBuf> {
        let state = self.0.lock();
        let slow = state.running.iter().filter(|it| it.began.elapsed() > time);
        slow.map(|it| it.job.path().to_owned()).collect()
    }

    /// From now on no ticket waits for the jobs that have run for longer than `time`, or behind them.
    pub fn stop_waiting_after(&self, time: Duration) {
        let State {
            running, tickets, ..
        } = &mut *self.0.lock();
        for stuck in running.iter_mut().filter(|it| it.began.elapsed() > time) {
            stuck.tickets.clear();
            let behind = (tickets.iter_mut()).filter(|(job, _)| job.must_wait_for(&stuck.job));
            behind.for_each(|(_, tickets)| tickets.clear());
        }
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.wake.notify_all();
    }
}

impl State {
    fn push(&mut self, job: Job, tickets: Vec<Weak<()>>) {
        let held = self.tickets.entry(job).or_insert_with_key(|job| {
            self.queue.push_back(job.clone());
            Vec::new()
        });
        held.extend(tickets);
        held.retain(|ticket| ticket.strong_count() > 0);
        held.dedup_by(|one, other| one.ptr_eq(other));
    }

    /// The place in the queue of the first job that can begin.
    fn next(&self) -> Option<usize> {
        let is_free = |job: &Job| !self.running.iter().any(|it| job.must_wait_for(&it.job));
        self.queue.iter().position(is_free)
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_load(&self, state: &State) {
        let is_busy = !(state.queue.is_empty() && state.running.is_empty());
        self.tally.is_busy.store(is_busy, Ordering::SeqCst);
    }

    fn spawn(self: &Arc<Self>, state: &mut State) -> io::Result<()> {
        let shared = Arc::clone(self);
        let builder = thread::Builder::new().name("dsh-receipts-git".into());
        builder.stack_size(16 << 20).spawn(move || shared.serve())?;
        state.threads += 1;
        Ok(())
    }

    fn serve(self: &Arc<Self>) {
        let (mut state, mut is_standing_by) = (self.lock(), true);
        while !state.is_closed {
            let Some(place) = state.next() else {
                if state.threads > state.running.len() + 2 {
                    break;
                }
                is_standing_by = true;
                state = (self.wake.wait(state)).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let newest = state.running.last().filter(|_| is_standing_by);
            if let Some(rest) = newest.and_then(|it| HANDOVER.checked_sub(it.began.elapsed())) {
                let woken = self.wake.wait_timeout(state, rest);
                state = woken.unwrap_or_else(PoisonError::into_inner).0;
                continue;
            }
            is_standing_by = false;
            state = self.run(state, place);
        }
        state.threads -= 1;
    }

    fn run<'a>(
        self: &'a Arc<Self>,
        mut state: MutexGuard<'a, State>,
        place: usize,
    ) -> MutexGuard<'a, State> {
        let job = state.queue.remove(place).expect("it was just found there");
        let running = Running {
            tickets: state.tickets.remove(&job).unwrap_or_default(),
            job: job.clone(),
            began: Instant::now(),
        };
        state.running.push(running);
        if state.threads == state.running.len() && state.threads < MAX_THREADS {
            // Without another thread, the jobs only take longer.
            drop(self.spawn(&mut state));
        } else if state.next().is_some() {
            self.wake.notify_one();
        }
        drop(state);
        let following = (self.work)(&job);
        let mut state = self.lock();
        let place = state.running.iter().position(|it| it.job == job);
        let done = (state.running).remove(place.expect("no job runs twice at once"));
        if let Some(following) = following {
            state.push(following, done.tickets);
        }
        self.note_load(&state);
        state
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_job_that_hangs_holds_up_only_those_that_would_hang_too() {
        let (done, report) = mpsc::channel();
        let (release, gate) = mpsc::channel::<()>();
        let gate = Mutex::new(gate);
        let work = move |job: &Job| {
            if *job == Job::Resolve("/mount".into()) || *job == Job::Sample("/large".into()) {
                let _ = gate.lock().unwrap().recv();
            }
            let _ = done.send(job.clone());
            matches!(job, Job::Resolve(_)).then(|| Job::Sample(job.path().to_owned()))
        };
        let jobs = Jobs::new(Arc::default(), Box::new(work));
        let ask = |path: &str| jobs.add([Job::Resolve(path.into())]).unwrap();
        let held = Vec::from_iter(["/mount", "/large"].map(ask));
        let below = Vec::from_iter((0..40).map(|it| ask(&format!("/mount/{it}"))));
        let sound = ask("/sound");
        let mut finished = report.iter();
        assert!(finished.any(|job| job == Job::Sample("/sound".into())));
        while !sound.is_done() {
            thread::yield_now();
        }
        assert!(!held.iter().chain(&below).any(Ticket::is_done));
        drop(release);
        assert!(finished.any(|job| job == Job::Sample("/mount/39".into())));
    }
}
