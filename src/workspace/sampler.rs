//! The thread that samples work trees, and what it keeps of them. Nobody waits for it.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, thread};

use super::{Error, Limits, Reader, place};
use crate::tree::{Sample, Trees};

const MAX_TREES: usize = 32;
const MAX_SAMPLES: usize = 4096;
const MAX_PLACES: usize = 16_384;
/// Of all samples of all trees, at about 120 bytes each.
const MAX_ENTRIES: usize = 2_000_000;
/// How many threads may be left behind on file systems that hang.
const MAX_HUNG: usize = 4;
/// A thread that makes no progress for this long is left behind.
const HUNG_AFTER: Duration = Duration::from_millis(1500);
/// How long a tree that is past the limits is left alone.
const REST: Duration = Duration::from_secs(600);
#[cfg(target_os = "linux")]
const NICENESS: i32 = 10;

/// Stands for a request and all before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

pub struct Sampler {
    shared: Arc<Shared>,
    /// That of the current thread, and its value when it was last seen to move.
    progress: Arc<AtomicU64>,
    last_progress: (u64, Instant),
    busy_since: Instant,
}

struct Shared {
    state: Mutex<State>,
    wake: Condvar,
    tally: Arc<Tally>,
    warn: Box<dyn Fn(&str) + Send + Sync>,
}

#[derive(Default)]
struct State {
    trees: Trees,
    readers: HashMap<PathBuf, Reader>,
    wanted: HashSet<String>,
    asked: Ticket,
    answered: Ticket,
    /// The thread with this number does the work. Others end as soon as they can.
    thread: u64,
    /// The paths that it is resolving, or the root that it is reading.
    in_hand: Vec<String>,
    reading: PathBuf,
    /// Where each thread hangs that was left behind.
    hung: HashMap<u64, PathBuf>,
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
    pub fn start(tally: Arc<Tally>, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let mut sampler = Self {
            shared: Arc::new(Shared {
                state: Mutex::default(),
                wake: Condvar::new(),
                tally,
                warn: Box::new(warn),
            }),
            progress: Arc::default(),
            last_progress: (0, Instant::now()),
            busy_since: Instant::now(),
        };
        sampler.spawn(0);
        sampler
    }

    /// Asks where these paths lie, and for a new sample of each work tree among them.
    pub fn ask(&mut self, paths: impl IntoIterator<Item = String>) -> Ticket {
        let mut state = self.shared.lock();
        if state.asked == state.answered {
            self.busy_since = Instant::now();
            self.last_progress.1 = self.busy_since;
        }
        let room = MAX_PLACES.saturating_sub(state.wanted.len());
        state.wanted.extend(paths.into_iter().take(room));
        state.asked.0 += 1;
        self.shared.tally.is_busy.store(true, Ordering::SeqCst);
        self.shared.wake.notify_one();
        state.asked
    }

    /// Whether waiting for `ticket` is over. It also replaces a thread that hangs.
    pub fn has_answered(&mut self, ticket: Ticket) -> bool {
        let progress = self.progress.load(Ordering::Relaxed);
        if progress != self.last_progress.0 {
            self.last_progress = (progress, Instant::now());
        }
        let mut state = self.shared.lock();
        if state.answered >= ticket || state.hung.len() == MAX_HUNG {
            return true;
        }
        if self.last_progress.1.elapsed() > HUNG_AFTER && !state.reading.as_os_str().is_empty() {
            let (path, thread) = (mem::take(&mut state.reading), state.thread);
            self.shared
                .warn_once(&mut state, &path, "it does not answer");
            state.hung.insert(thread, path);
            let unanswered = mem::take(&mut state.in_hand);
            state.wanted.extend(unanswered);
            state.thread += 1;
            drop(state);
            self.spawn(thread + 1);
        }
        false
    }

    /// Says once that the work tree which is being read takes too long, if it has had its time.
    pub fn warn_of_delay(&self) {
        let mut state = self.shared.lock();
        let path = state.reading.clone();
        if !path.as_os_str().is_empty() && self.busy_since.elapsed() > HUNG_AFTER {
            (self.shared).warn_once(&mut state, &path, "a reading was not done in time");
        }
    }

    /// The thread holds this lock only to move a few words, and never while it uses a disk.
    pub fn with_trees<T>(&self, read: impl FnOnce(&Trees) -> T) -> T {
        read(&self.shared.lock().trees)
    }

    fn spawn(&mut self, number: u64) {
        self.busy_since = Instant::now();
        self.progress = Arc::default();
        self.last_progress = (0, Instant::now());
        let (shared, progress) = (Arc::clone(&self.shared), Arc::clone(&self.progress));
        let builder = thread::Builder::new().name("dsh-receipts-git".into());
        let work = move || {
            // Where cores are few, the host comes first. On Linux this is for one thread alone.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(NICENESS);
            while shared.answer(number, &progress).is_some() {}
        };
        if let Err(error) = builder.stack_size(16 << 20).spawn(work) {
            (self.shared.warn)(&format!("work trees are not read: {error}"));
            self.shared.lock().answered = Ticket(u64::MAX);
        }
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.shared.lock().thread = u64::MAX;
        self.shared.wake.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once another thread has taken this one's place.
    fn lock_as(&self, thread: u64) -> Option<MutexGuard<'_, State>> {
        let mut state = self.lock();
        state.hung.remove(&thread);
        (state.thread == thread).then_some(state)
    }

    /// Answers all that has been asked.
    fn answer(&self, thread: u64, progress: &AtomicU64) -> Option<()> {
        let is_idle = |state: &mut State| state.thread == thread && state.asked == state.answered;
        drop(self.wake.wait_while(self.lock(), is_idle));
        let mut state = self.lock_as(thread)?;
        state.in_hand = state.wanted.drain().collect();
        let (paths, ticket) = (state.in_hand.clone(), state.asked);
        if state.trees.places.len() + paths.len() > MAX_PLACES {
            state.trees.places.clear();
        }
        drop(state);
        // Times are whole milliseconds, and a sample must be seen to begin after what asked for it.
        thread::sleep(Duration::from_millis(1));
        let mut roots = HashSet::new();
        for named in paths {
            progress.fetch_add(1, Ordering::Relaxed);
            let is_usable = self.lock_as(thread)?.begin(Path::new(&named));
            let found = is_usable.then(|| place::resolve(&named)).flatten();
            let places = &mut self.lock_as(thread)?.trees.places;
            // What is gone stays in the work tree that it was in.
            if let Some((place, exists)) = found
                && (exists || !places.contains_key(&named))
            {
                places.insert(named.clone(), place);
            }
            let in_tree = places.get(&named).and_then(|place| place.in_tree.as_ref());
            roots.extend(in_tree.map(|(root, _)| root.clone()));
        }
        for root in roots {
            self.sample(root, thread, progress)?;
        }
        let mut state = self.lock_as(thread)?;
        (state.answered, state.reading) = (ticket, PathBuf::new());
        (self.tally.is_busy).store(state.asked > ticket, Ordering::SeqCst);
        Some(())
    }

    fn sample(&self, root: PathBuf, thread: u64, progress: &AtomicU64) -> Option<()> {
        let mut state = self.lock_as(thread)?;
        state.resting.retain(|_, since| since.elapsed() < REST);
        if state.resting.contains_key(&root) || !state.begin(&root) {
            return Some(());
        }
        let reader = state.readers.remove(&root);
        drop(state);
        let mut reader = reader.unwrap_or_else(|| Reader::new(root.clone(), Limits::default()));
        let began = Instant::now();
        let sample = catch_unwind(AssertUnwindSafe(|| reader.sample(progress)))
            .unwrap_or_else(|_| Err(Error::Git("the git library has met a fault".into())));
        self.tally.samples.fetch_add(1, Ordering::SeqCst);
        (self.tally.micros).fetch_add(began.elapsed().as_micros() as u64, Ordering::SeqCst);
        let is_gone = sample.is_err() && !place::is_root(&root);
        let mut state = self.lock_as(thread)?;
        match sample {
            Ok(sample) => {
                let evicted = state.add(root, reader, sample);
                drop(state);
                drop(evicted);
            }
            Err(_) if is_gone => state.trees.timelines.entry(root).or_default().is_gone = true,
            Err(error) => {
                self.warn_once(&mut state, &root, &error.to_string());
                if !matches!(error, Error::Git(_) | Error::Disk(_)) {
                    state.resting.insert(root, Instant::now());
                }
            }
        }
        Some(())
    }

    fn warn_once(&self, state: &mut State, path: &Path, cause: &str) {
        if state.warned.len() < MAX_PLACES && state.warned.insert(path.to_owned()) {
            (self.warn)(&format!(
                "cannot read the code in {}, so edits there are told from commands alone: {cause}",
                path.display()
            ));
        }
    }
}

impl State {
    /// False where a thread hangs already.
    fn begin(&mut self, path: &Path) -> bool {
        path.clone_into(&mut self.reading);
        !self.hung.values().any(|hung| path.starts_with(hung))
    }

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
                (Some(next), Some(_)) => next.new_entries = next.code.size(),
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
