//! The thread that answers the page. It keeps the verified ledger between requests and reads only
//! what that has gained. The first request starts it, and it ends when no page has asked for a while.

use std::iter::{self, Peekable};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::statuses::Statuses;
use super::{Answer, Request, Settings};
use crate::digest::Digest;
use crate::dsh::logs::Progress;
use crate::ledger::{Fault, Report, Source};
use crate::query::{Filter, Recorded, Wanted, short_hash};
use crate::render::html::{Options, Page};

const IDLE: Duration = Duration::from_secs(60);
/// A ledger with a fault is read whole each time. So while a page waits for a change of status, the
/// fault is repeated for at least this long, and for many times as long as that reading took.
const FAULT_PAUSE: Duration = Duration::from_secs(2);
const FAULT_PAUSE_PER_COST: u32 = 20;
/// Looking up a command parses it, and the shell parsers recurse.
const STACK_BYTES: usize = 64 << 20;

type Reply = Result<Answer, Arc<Fault>>;

#[derive(Clone, Default)]
pub(super) struct Worker(Arc<Mutex<Option<Sender<Job>>>>);

struct Job {
    request: Arc<Request>,
    asked_at: Instant,
    reply: Sender<Reply>,
}

impl Worker {
    /// `None` if the thread panics or cannot be started.
    pub fn ask(&self, settings: &Arc<Settings>, request: &Arc<Request>) -> Option<Reply> {
        let ask = |jobs: &Sender<Job>| {
            let (reply, replies) = mpsc::channel();
            let job = Job {
                request: Arc::clone(request),
                asked_at: Instant::now(),
                reply,
            };
            jobs.send(job).ok()?;
            replies.recv().ok()
        };
        let mut thread = self.0.lock().ok()?;
        thread.as_ref().and_then(ask).or_else(|| {
            let ((sender, jobs), settings) = (mpsc::channel(), Arc::clone(settings));
            let builder = thread::Builder::new().name("dsh-receipts-web".into());
            let builder = builder.stack_size(STACK_BYTES);
            builder.spawn(move || work(&settings, &jobs)).ok()?;
            ask(thread.insert(sender))
        })
    }
}

impl Job {
    fn answer(self, reply: Reply) {
        drop(self.reply.send(reply));
    }
}

fn work(settings: &Settings, jobs: &Receiver<Job>) {
    let mut jobs = iter::from_fn(|| jobs.recv_timeout(IDLE).ok()).peekable();
    while jobs.peek().is_some() {
        let Err(fault) = serve(settings, &mut jobs) else {
            continue;
        };
        let (fault, Some(job)) = (Arc::new(fault), jobs.next()) else {
            return;
        };
        let pause = FAULT_PAUSE.max(job.asked_at.elapsed() * FAULT_PAUSE_PER_COST);
        let until = job.asked_at + pause;
        job.answer(Err(Arc::clone(&fault)));
        let can_wait =
            |job: &Job| matches!(*job.request, Request::Statuses { .. }) && job.asked_at < until;
        while let Some(job) = jobs.next_if(can_wait) {
            job.answer(Err(Arc::clone(&fault)));
        }
    }
}

/// Answers jobs until none comes, or the secret has changed. A fault leaves its job unanswered.
fn serve(settings: &Settings, jobs: &mut Peekable<impl Iterator<Item = Job>>) -> Result<(), Fault> {
    let secret = |source: &Source| source.trust.secret.as_ref().map(|(secret, _)| secret.0);
    let source = Source::of_plugin(&settings.home)?;
    let (home, declared) = (&settings.home, &settings.declared);
    let new_recorded = || Recorded::new(&source, home, declared.clone(), Wanted::Nothing);
    let mut recorded = new_recorded();
    let mut statuses = Statuses::new(settings, &source);
    while let Some(job) = jobs.peek() {
        if secret(&Source::of_plugin(&settings.home)?) != secret(&source) {
            break;
        }
        let earlier = recorded.revision();
        if recorded.read_on().is_none() {
            read(&mut recorded)?;
            statuses = Statuses::new(settings, &source);
            statuses.take_news(&recorded);
        } else if recorded.revision() != earlier {
            statuses.take_news(&recorded);
        }
        let answer = match &*job.request {
            Request::Lines(request) => settings.lines(request, &mut recorded, &mut statuses)?,
            Request::Statuses {
                session_ids,
                open_count,
            } => statuses.of_sessions(session_ids, *open_count, &mut recorded)?,
            Request::Details { session_id } => {
                let session = Digest::of_session_id(session_id);
                Answer::Details(statuses.details(session, &mut recorded)?)
            }
            Request::Report { session_id } => {
                report(Digest::of_session_id(session_id), new_recorded())?
            }
        };
        recorded.close_files();
        jobs.next().expect("it was peeked at").answer(Ok(answer));
    }
    Ok(())
}

fn read(recorded: &mut Recorded<'_>) -> Result<Report, Fault> {
    let mut report = recorded.read(|_| {});
    report.fault.take().map_or(Ok(report), Err)
}

/// The page of `report --reveal --session`. It vouches for the whole ledger, which is read afresh.
fn report(session: Digest, mut recorded: Recorded<'_>) -> Result<Answer, Fault> {
    let filter = Filter {
        session: Some(session.into()),
        ..Filter::default()
    };
    let report = read(&mut recorded)?;
    let reported = recorded.reported(&filter, true, &Progress::default())?;
    Ok(Answer::Report {
        file_name: format!("dsh-receipts-{}.html", short_hash(&session)),
        html: Page::new(&report, &reported, &Options::default()).to_html(),
    })
}
