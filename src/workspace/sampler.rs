//! Samples work trees on threads of its own, and keeps the samples. Nobody waits for it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, thread};

use super::jobs::{Job, Jobs, Ticket};
use super::{Error, Limits, Reader, place};
use crate::project_file;
use crate::tree::{Sample, Trees};

const MAX_TREES: usize = 32;
const MAX_SAMPLES: usize = 4096;
const MAX_PLACES: usize = 16_384;
/// Of all samples of all trees, at about 120 bytes each.
const MAX_ENTRIES: usize = 2_000_000;
/// A job that has run for this long is named when a turn can wait no longer.
const SLOW: Duration = Duration::from_millis(500);
/// No turn waits for a job that has run for this long.
const STUCK: Duration = Duration::from_secs(5);
/// How long a tree that is past the limits is left alone.
const REST: Duration = Duration::from_secs(600);

pub struct Sampler {
    shared: Arc<Shared>,
    jobs: Jobs,
}

struct Shared {
    state: Mutex<State>,
    dsh_home: PathBuf,
    tally: Arc<Tally>,
    warn: Box<dyn Fn(&str) + Send + Sync>,
}

#[derive(Default)]
struct State {
    trees: Trees,
    readers: HashMap<PathBuf, Reader>,
    resting: HashMap<PathBuf, Instant>,
    warned: HashSet<PathBuf>,
}

/// What a sampler has done, for benchmarks and tests.
#[derive(Debug, Default)]
pub struct Tally {
    pub samples: AtomicU64,
    /// The time that they took.
    pub micros: AtomicU64,
    pub is_busy: AtomicBool,
}

impl Sampler {
    /// `warn` is called once for each work tree that cannot be read.
    pub fn start(
        dsh_home: &Path,
        tally: Arc<Tally>,
        warn: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Shared {
            state: Mutex::default(),
            dsh_home: dsh_home.to_owned(),
            tally: Arc::clone(&tally),
            warn: Box::new(warn),
        });
        let worker = Arc::clone(&shared);
        let work = move |job: &Job| match job {
            Job::Resolve(named) => worker.resolve(named).map(Job::Sample),
            Job::Sample(root) => {
                worker.sample(root);
                None
            }
        };
        Self {
            shared,
            jobs: Jobs::new(tally, Box::new(work)),
        }
    }

    /// Asks where these paths lie, and for a new sample of each work tree among them.
    pub fn ask(&self, paths: impl IntoIterator<Item = String>) -> Ticket {
        // In this order a folder comes before the paths in it.
        let jobs = BTreeSet::from_iter(paths).into_iter().map(Job::Resolve);
        self.jobs.add(jobs).unwrap_or_else(|error| {
            if self.shared.lock().warned.insert(PathBuf::new()) {
                (self.shared.warn)(&format!("work trees are not read: {error}"));
            }
            Ticket::default()
        })
    }

    /// Whether waiting for `ticket` is over.
    pub fn has_answered(&self, ticket: &Ticket) -> bool {
        if !ticket.is_done() {
            self.warn_of_jobs_slower_than(STUCK);
            self.jobs.stop_waiting_after(STUCK);
        }
        ticket.is_done()
    }

    /// Says once of each slow work tree that a turn could not wait for it.
    pub fn warn_of_delay(&self) {
        self.warn_of_jobs_slower_than(SLOW);
    }

    /// The threads hold this lock only to move a few words, and never while they use a disk.
    pub fn with_trees<T>(&self, read: impl FnOnce(&Trees) -> T) -> T {
        read(&self.shared.lock().trees)
    }

    fn warn_of_jobs_slower_than(&self, time: Duration) {
        for path in self.jobs.slower_than(time) {
            (self.shared).warn_once(&path, "a reading was not done in time");
        }
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the root of the work tree that `named` lies in.
    fn resolve(&self, named: &str) -> Option<PathBuf> {
        let found = place::resolve(named, &self.dsh_home);
        let places = &mut self.lock().trees.places;
        match (found, places.get_mut(named)) {
            (None, _) => {}
            // What is gone stays in the work tree that it was in.
            (Some(place), Some(known)) if place.missing_parts > 0 => {
                known.missing_parts = place.missing_parts
            }
            (Some(place), _) => {
                if places.len() == MAX_PLACES {
                    places.clear();
                }
                places.insert(named.to_owned(), place);
            }
        }
        Some(places.get(named)?.in_tree.as_ref()?.0.clone())
    }

    fn sample(&self, root: &Path) {
        let mut state = self.lock();
        state.resting.retain(|_, since| since.elapsed() < REST);
        if state.resting.contains_key(root) {
            return;
        }
        let reader = state.readers.remove(root);
        drop(state);
        let mut reader =
            reader.unwrap_or_else(|| Reader::new(root, &self.dsh_home, Limits::default()));
        // Times are whole milliseconds, and a sample must be seen to begin after what asked for it.
        thread::sleep(Duration::from_millis(1));
        let began = Instant::now();
        let sample = catch_unwind(AssertUnwindSafe(|| reader.sample()))
            .unwrap_or_else(|_| Err(Error::Git("the git library has met a fault".into())));
        self.tally.samples.fetch_add(1, Ordering::SeqCst);
        (self.tally.micros).fetch_add(began.elapsed().as_micros() as u64, Ordering::SeqCst);
        let root = root.to_owned();
        match sample {
            Ok(sample) => {
                if let Some(error) = &sample.project.error
                    && self.is_first_warning(&root.join(project_file::NAME))
                {
                    (self.warn)(&format!(
                        "no run in {} counts as whole: {error}",
                        root.display()
                    ));
                }
                let evicted = self.lock().add(root, reader, sample);
                drop(evicted);
            }
            Err(_) if !place::is_root(&root) => {
                self.lock().trees.timelines.entry(root).or_default().is_gone = true
            }
            Err(error) => {
                self.warn_once(&root, &error.to_string());
                if !matches!(error, Error::Git(_) | Error::Disk(_)) {
                    self.lock().resting.insert(root, Instant::now());
                }
            }
        }
    }

    fn is_first_warning(&self, path: &Path) -> bool {
        let warned = &mut self.lock().warned;
        warned.len() < MAX_PLACES && warned.insert(path.to_owned())
    }

    fn warn_once(&self, path: &Path, cause: &str) {
        if self.is_first_warning(path) {
            (self.warn)(&format!(
                "cannot read the code in {}, so edits there are told from commands alone: {cause}",
                path.display()
            ));
        }
    }
}

impl State {
    /// Gives back what no longer fits, to be freed outside the lock.
    fn add(&mut self, root: PathBuf, reader: Reader, sample: Sample) -> (Vec<Sample>, Vec<Reader>) {
        let (mut samples, mut readers) = (Vec::new(), Vec::new());
        let timelines = &mut self.trees.timelines;
        let timeline = timelines.entry(root.clone()).or_default();
        let is_clock_set_back = (timeline.samples.back()).is_some_and(|it| it.ended > sample.began);
        if mem::take(&mut timeline.is_gone) || is_clock_set_back {
            samples.extend(timeline.samples.drain(..));
        }
        timeline.repository.clone_from(&reader.repository);
        timeline.samples.push_back(sample);
        self.readers.insert(root, reader);
        loop {
            let all = timelines.values().flat_map(|timeline| &timeline.samples);
            let (count, entries) = all.fold((0, 0), |(count, entries), sample| {
                (count + 1, entries + sample.new_entries)
            });
            if count <= MAX_SAMPLES && entries <= MAX_ENTRIES && timelines.len() <= MAX_TREES {
                return (samples, readers);
            }
            // The oldest sample of all goes, and a tree with its last.
            let oldest = (timelines.iter_mut())
                .min_by_key(|(_, timeline)| timeline.samples.front().map(|it| it.began));
            let Some((root, timeline)) = oldest else {
                return (samples, readers);
            };
            let first = timeline.samples.pop_front();
            match (timeline.samples.front_mut(), &first) {
                (Some(next), Some(_)) => next.new_entries = next.code.held(),
                _ => {
                    let root = root.clone();
                    timelines.remove(&root);
                    readers.extend(self.readers.remove(&root));
                }
            }
            samples.extend(first);
        }
    }
}
