//! The readers of runner output, against recorded and live runs.

mod fixture;
mod judged;
mod live;
mod noise;
mod recorded;
mod summaries;
