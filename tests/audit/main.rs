//! Reading DSH's stored logs, and the commands that do: `audit` and `scan`.

mod store;
