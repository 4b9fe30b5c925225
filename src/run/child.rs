//! Starts one program, waits for it, and stops it with all that it started when we are told to end.

use std::io::{self, IsTerminal};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::Trouble;
use super::group::Group;
use super::output::{Stdout, Stream};
use crate::shell::Output;

const POLL: Duration = Duration::from_millis(4);
/// How long a program has to tidy up after Ctrl-C, before it is killed.
const TIDYING: Duration = Duration::from_secs(3);
/// A server that a test leaves running may hold the pipes open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(300);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A program that has ended.
pub(super) struct Ended {
    /// As a shell gives it: 128 plus the number of a signal that ended the program.
    pub exit_code: i32,
    pub output: Output,
    /// Why some of the output was not passed on.
    pub write_error: Option<io::Error>,
}

/// How a program is connected, and what becomes of the programs that it leaves running.
#[derive(Clone, Copy)]
pub(super) struct Wiring {
    pub reads_input: bool,
    /// `None` shows neither stream.
    pub stdout: Option<Stdout>,
    pub ends_leftovers: bool,
}

/// From now on Ctrl-C, SIGTERM and SIGHUP stop the running command, so that its checkout is removed.
pub fn stop_on_signals() {
    // This fails only where the handler is set already.
    let _ = ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::SeqCst));
}

fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::SeqCst)
}

pub(super) fn run(mut command: Command, wiring: Wiring) -> Result<Ended, Trouble> {
    if is_interrupted() {
        return Err(Trouble::Interrupted);
    }
    // A program outside the terminal's process group would be stopped by reading from the terminal.
    let has_input = wiring.reads_input && !io::stdin().is_terminal();
    command.stdin(if has_input {
        Stdio::inherit()
    } else {
        Stdio::null()
    });
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let program = command.get_program().to_string_lossy().into_owned();
    let cannot_start = |cause| Trouble::CannotStart {
        program: program.clone(),
        cause,
    };
    let (mut child, group) = Group::spawn(&mut command).map_err(cannot_start)?;
    let (out, err) = child
        .stdout
        .take()
        .zip(child.stderr.take())
        .expect("both are piped");
    let streams = match wiring.stdout {
        Some(Stdout::Own) => [
            Stream::copy(out, io::stdout()),
            Stream::copy(err, io::stderr()),
        ],
        Some(Stdout::ToStderr) => [
            Stream::copy(out, io::stderr()),
            Stream::copy(err, io::stderr()),
        ],
        None => [Stream::copy(out, io::sink()), Stream::copy(err, io::sink())],
    };
    let status = wait(&mut child, &group).map_err(cannot_start)?;
    let mut waited = Duration::ZERO;
    while !(streams.iter().all(Stream::has_ended) || waited > LAST_OUTPUT || is_interrupted()) {
        thread::sleep(POLL);
        waited += POLL * u32::from(!streams.iter().any(Stream::is_writing));
    }
    if wiring.ends_leftovers || is_interrupted() {
        group.kill();
    }
    if is_interrupted() {
        return Err(Trouble::Interrupted);
    }
    let [(stdout, of_stdout, write_error), (stderr, of_stderr, _)] = streams.map(Stream::take);
    Ok(Ended {
        exit_code: exit_code(status),
        output: Output {
            stdout,
            stderr,
            kept: of_stdout.max(of_stderr),
        },
        write_error,
    })
}

fn wait(child: &mut Child, group: &Group) -> io::Result<ExitStatus> {
    let mut asked_at = None::<Instant>;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        match asked_at {
            None if is_interrupted() => {
                group.interrupt();
                asked_at = Some(Instant::now());
            }
            Some(time) if time.elapsed() > TIDYING => group.kill(),
            _ => {}
        }
        thread::sleep(POLL);
    }
}

#[cfg(unix)]
fn exit_code(status: ExitStatus) -> i32 {
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    status.code().unwrap_or(128 + signal.unwrap_or_default())
}

#[cfg(windows)]
fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}
