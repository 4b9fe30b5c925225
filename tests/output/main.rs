//! The readers of runner output, against recorded and live runs.

mod deciding;
mod durations;
mod fixture;
mod judged;
mod live;
mod noise;
mod partial;
mod recorded;
mod scripting;
mod summaries;
