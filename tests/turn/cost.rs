//! What the fold allocates and keeps. Its speed is the benchmark's business.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use dsh_receipts::internal::turn::Fold;
use serde_json::json;

use crate::host::{Host, one_shot};
use crate::reply::*;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
    static FREED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        FREED.set(FREED.get() + layout.size());
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn bytes_held_by(fold: Fold) -> usize {
    let before = FREED.get();
    drop(fold);
    FREED.get() - before
}

fn busy_turn(host: &mut Host, session: usize) {
    host.begin()
        .edit("a.py")
        .bash("pytest 2>&1 | tail", exit(0, &PYTEST_FAILED.repeat(20)));
    host.start_job("bash-1", "pytest")
        .read_job("bash-1", PYTEST_PASSED, "completed, exit code: 0");
    host.type_in("cd api", "").delegate().subagent();
    host.bash("pytest", pass()).end();
    assert_eq!(host.on(session).end().checks.len(), 3);
}

#[test]
fn an_idle_session_keeps_under_a_kilobyte() {
    // The last few keep their runs too, and those are counted in.
    const PARENTS: usize = 300;
    let mut host = Host::new(0, true);
    for _ in 0..PARENTS {
        let session = host.session(json!({}));
        busy_turn(&mut host, session);
    }
    let each = bytes_held_by(host.fold) / PARENTS;
    println!("{each} bytes for each idle session with its subagent");
    assert!((1..1000).contains(&each), "{each}");
}

#[test]
fn what_a_session_keeps_does_not_grow_with_its_turns() {
    let held_after = |turns| {
        let mut host = Host::new(0, true);
        for _ in 0..turns {
            host.begin()
                .edit("a.py")
                .start_job("bash-1", "pytest")
                .bash("pytest", fail());
            host.notify("bash-1", "pytest", "completed, exit code: 1")
                .end();
        }
        bytes_held_by(host.fold)
    };
    assert_eq!(held_after(1), held_after(200));
}

/// The hardest case for pairing: every call has one id, and all are open at once.
#[test]
fn ten_times_the_calls_allocate_at_most_twelve_times_the_bytes() {
    let allocated_for = |count: u64| {
        let before = ALLOCATED.get();
        let mut host = Host::new(0, true);
        host.begin();
        let open = |index| host.open("same", "bash", one_shot(&format!("pytest {index}.py")));
        for call in (0..count).map(open).collect::<Vec<_>>() {
            host.settle(&call, &exit(1, ""));
        }
        assert_eq!(host.end().tools.failed, count);
        ALLOCATED.get() - before
    };
    // The first use builds the tables of the shell analysis.
    allocated_for(1);
    let (few, many) = (allocated_for(300), allocated_for(3000));
    assert!(many <= 12 * few, "{few} bytes, then {many}");
}
