//! Which files a check ran on. Nothing here does I/O, reads a clock or raises a flag.
//!
//! DSH does not wait for a plugin, so a sample of a work tree is never taken at the very start or
//! end of a check. A sample does say when each file last changed, and the fold says when each call
//! ran and which files its [`Step`]s name. From the two, each change is put down to a step before
//! the check, to the check itself, to something later, or to nobody known.
//!
//! Say that the agent runs `sed -i s/1/2/ a.py && pytest`:
//!
//! 1. `sampling` logs the call with two steps, which edit `a.py` and check the folder, and asks for
//!    samples at its start and end.
//! 2. The samples differ in `a.py` and `report.xml`. `reach` finds that a step names the first.
//! 3. `a.py` changed as the line began (`writers_end`), so `ran_on` takes it for the work of `sed`. It
//!    takes the untracked `report.xml` for pytest's own, which `outputs` remembers. No change is left
//!    over, so the files that pytest ran on are certain.
//! 4. `work_trees` compares those files with the ones at the turn's end.
//!
//! A change that nobody is known to have made leaves the check without a `filesHash`, and without
//! a `treeHash` too if it is a change to code.

mod outputs;
mod ran_on;
mod reach;
mod sampling;
mod steps;
pub mod work_trees;
mod writers_end;

pub use sampling::{Running, Sampling};
pub use steps::{Moment, Period, Step, Time, TimedCall};
