//! Which checks a shell command runs, and what its result says about each of them.
