//! What the tests in `tests/` use, and nothing else.

pub mod canonical {
    pub use crate::canonical::{HostString, Parser, canonicalize};
}

pub mod checks {
    pub use crate::checks::{
        Analysis, Budget, Category, Counts, DeclaredCheck, Directory, Invocation, Lifetime, Status,
        Unanalysed, Verdict, Write, analyze, analyze_with, explain, parse,
    };

    pub mod output {
        pub use crate::checks::output::{Extent, Kind, Outcome, Streams, View, overall, read};
    }
}

pub mod cli {
    pub use crate::cli::definition;
    pub use crate::cli::help::GROUPS;
}

pub mod digest {
    pub use crate::digest::{Digest, Digester, Hashing, Label, Secret};
}

pub mod disk {
    pub use crate::disk::{Lock, with_suffix};
}

pub mod dsh {
    pub mod event {
        pub use crate::dsh::event::{Event, Header, ended_job, live_result};
    }

    pub mod home {
        pub use crate::dsh::home::Home;
    }

    pub mod logs {
        pub use crate::dsh::logs::{Fault, LogReader, MAX_LINE_BYTES, Problem, Progress, Store};
    }
}

pub mod identifier {
    pub use crate::identifier::{Identifier, MaybeKnown};
}

pub mod ledger {
    pub use crate::ledger::{
        Durability, Entry, Error, Indexed, Known, Layout, Record, Source, Status, Trust, Writer,
        WriterOptions, copy, prune, verify,
    };

    pub mod record {
        pub use crate::ledger::record::{
            Gap, GapRange, GapReason, Open, Session, SessionEvent, SessionEventRun, ToolResult,
            now_ms,
        };
    }

    pub mod secret {
        pub use crate::ledger::secret::read;
    }
}

pub mod query {
    pub use crate::query::{CallDigests, Labels, look_up, short_hash};
}

pub mod receipt_v1 {
    pub use crate::receipt_v1::{Receipt, RowError};

    pub mod keywords {
        pub use crate::receipt_v1::keywords::category;
    }
}

pub mod recorder {
    pub use crate::recorder::{Item, QUEUE_BYTES, Recorder, SessionHandle, Setup};

    pub mod config {
        pub use crate::recorder::config::Config;
    }
}

pub mod shell {
    pub use crate::shell::{Ending, Kept, Output, Shell};
}

pub mod tlog {
    pub use crate::tlog::{
        Frontier, Hash, Proof, SignedCheckpoint, Signer, StoredTree, Verifier, WitnessKey,
        check_consistency, check_inclusion, leaf_hash, prove_consistency, prove_inclusion,
    };
}

pub mod web {
    pub use crate::web::Origin;
}

pub mod workspace {
    pub use crate::tree::{Folder, View, differences, differences_in};
    pub use crate::workspace::{Commits, Limits, Objects, Reader, Repository, Sampler, Watch};
}

pub mod turn {
    pub use crate::assess::{EndState, standing};
    pub use crate::fold::{Ended, Fold, MAX_JOBS, SessionRef};
    pub use crate::observation::Arrival;
    pub use crate::scan::receipt_of;
    pub use crate::summary::{Check, MAX_CHECKS, Origin, TurnSummary};
}
