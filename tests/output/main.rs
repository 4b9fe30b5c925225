//! The readers of runner output, against recorded and live runs.

mod fixture;
mod live;
mod noise;
mod recorded;
mod summaries;
