//! A signed statement that a commit has passed its checks, for someone who has no ledger.

mod statement;

use std::collections::BTreeMap;

pub use statement::{Attested, Run};

use crate::assess;
use crate::checks::{Category, Scope};
use crate::dsse::Envelope;
use crate::identifier::MaybeKnown;
use crate::query::{Tested, TestedCheck};
use crate::receipt_v1::Claim;
use crate::summary::Flag;
use crate::tlog::{SignedCheckpoint, Signer, Verifier};
use crate::workspace::Commit;
use statement::{Descriptor, DigestSet, Header, Predicate, Statement, TestResult};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "https://in-toto.io/attestation/test-result/v0.1";

/// Why an attestation is not accepted.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is not signed by the key {0}, or it was changed")]
    NotSigned(String),
    #[error("it comes from another chain, {0}; a repair gives a ledger a new key")]
    OtherChain(String),
    #[error("it is for the commit {0}")]
    OtherCommit(String),
    #[error("it is for other files, those of the tree {0}")]
    OtherTree(String),
    #[error("it names no tree, so only --commit can accept it; attest the commit again")]
    NoTree,
    #[error(
        "no whole {0} run passed in a fresh checkout; attest again after `tested --run --clean`"
    )]
    NotClean(Category),
    #[error("it says that the checks failed")]
    Failed,
    #[error("it does not say that {0} passed; --require names what must have")]
    NotPassed(Category),
    #[error("only a targeted {0} run passed; --partial accepts that")]
    Targeted(Category),
    #[error("it has the flag {0}")]
    Flagged(Flag),
    #[error("this version of dsh-receipts does not know {0}; upgrade it")]
    UnknownWord(String),
    /// The only one that is no finding.
    #[error("what is signed is no statement that this version reads: {0}")]
    Unreadable(String),
}

/// `tested` has passed, and `checkpoint` covers its records.
pub fn attest(
    commit: &Commit,
    tested: &Tested,
    checkpoint: &SignedCheckpoint,
    signer: &Signer,
) -> Envelope {
    let subject = Descriptor {
        name: "commit".into(),
        digest: DigestSet {
            git_commit: Some(commit.id.to_string()),
            git_tree: Some(commit.tree.to_string()),
            sha256: hex::encode(commit.sha256),
        },
        annotations: None,
    };
    let as_stored = |passed: &BTreeMap<Category, Scope>| {
        passed
            .iter()
            .map(|(&category, &scope)| (category.into(), scope.into()))
            .collect()
    };
    let predicate = Predicate {
        result: match tested.flags.is_empty() {
            true => TestResult::Passed,
            false => TestResult::Warned,
        },
        configuration: tested.checks.iter().map(descriptor).collect(),
        dsh_receipts: Attested {
            claim: Claim::ExecutionTraceOnly,
            passed: as_stored(&tested.passed),
            passed_clean: as_stored(&tested.passed_fresh),
            flags: tested.flags.clone(),
            checkpoint: checkpoint.to_string(),
        },
    };
    let statement = Statement {
        header: Header {
            r#type: STATEMENT_TYPE.into(),
            predicate_type: PREDICATE_TYPE.into(),
        },
        subject: [subject],
        predicate,
    };
    let payload = serde_json::to_vec(&statement).expect("a statement has string keys");
    Envelope::sign(PAYLOAD_TYPE, payload, signer)
}

fn descriptor(
    TestedCheck {
        recorded_in,
        known_by,
        check,
    }: &TestedCheck,
) -> Descriptor<Run> {
    let record = recorded_in.record.expect("only recorded runs are attested");
    Descriptor {
        name: check.runner.to_string(),
        digest: DigestSet {
            git_commit: None,
            git_tree: None,
            sha256: hex::encode(record.hash.bytes()),
        },
        annotations: Some(Run {
            category: check.category.clone(),
            scope: check.scope.clone(),
            status: check.counts_as().into(),
            counts: check.counts,
            known_by: Some((*known_by).into()),
            sequence: record.sequence,
            ended_at: recorded_in.ended_at,
        }),
    }
}

/// What a reviewer asks of an attestation.
pub struct Policy {
    pub key: Verifier,
    /// Full ids in lower case, of which at least one is given. Either may match.
    pub commit: Option<String>,
    pub tree: Option<String>,
    pub demand: assess::Policy,
    pub fail_on: Vec<Flag>,
}

/// An attestation that meets a policy.
pub struct Accepted {
    /// The id of the commit that was attested.
    pub commit: String,
    /// As it was signed, with any field that this version does not know.
    pub statement: serde_json::Value,
    pub attested: Attested,
    /// Each with its runner.
    pub runs: Vec<(String, Run)>,
}

impl Policy {
    pub fn check(&self, envelope: &Envelope) -> Result<Accepted, Refusal> {
        let not_signed = || Refusal::NotSigned(self.key.to_string());
        let (payload_type, payload) = envelope.open(&self.key).ok_or_else(not_signed)?;
        let header: Header = parse(payload)?;
        let types = [
            (payload_type, PAYLOAD_TYPE),
            (&header.r#type, STATEMENT_TYPE),
            (&header.predicate_type, PREDICATE_TYPE),
        ];
        if let Some((other, _)) = types.iter().find(|(found, ours)| found != ours) {
            return Err(Refusal::Unreadable(format!("its type is {other}")));
        }
        let Statement {
            subject: [subject],
            predicate,
            ..
        } = parse(payload)?;
        let attested = predicate.dsh_receipts;

        // A repair keeps the Ed25519 key and drops the failures, so the key's name has to match too.
        let checkpoint: SignedCheckpoint = attested.checkpoint.parse().map_err(unreadable)?;
        if checkpoint.verify(&self.key).is_err() {
            return Err(Refusal::OtherChain(checkpoint.claim().origin.clone()));
        }
        let DigestSet {
            git_commit,
            git_tree,
            sha256,
        } = subject.digest;
        let commit = git_commit.unwrap_or(sha256);
        let has_the_files = git_tree.is_some() && git_tree == self.tree;
        if !has_the_files && self.commit.as_ref() != Some(&commit) {
            return Err(match self.tree {
                Some(_) => git_tree.map_or(Refusal::NoTree, Refusal::OtherTree),
                None => Refusal::OtherCommit(commit),
            });
        } else if predicate.result == TestResult::Failed {
            return Err(Refusal::Failed);
        }
        self.check_results(&attested)?;
        let runs = predicate.configuration.into_iter();
        Ok(Accepted {
            commit,
            statement: parse(payload)?,
            attested,
            runs: (runs.filter_map(|it| Some((it.name, it.annotations?)))).collect(),
        })
    }

    fn check_results(
        &self,
        Attested {
            passed,
            passed_clean,
            flags,
            ..
        }: &Attested,
    ) -> Result<(), Refusal> {
        let needs_clean = self.demand.needs_fresh_checkout;
        let passed = if needs_clean { passed_clean } else { passed };
        for &category in &self.demand.require {
            match passed.get(&category.into()) {
                None if needs_clean => return Err(Refusal::NotClean(category)),
                None => return Err(Refusal::NotPassed(category)),
                Some(MaybeKnown::Unknown(word)) => {
                    return Err(Refusal::UnknownWord(word.to_string()));
                }
                Some(scope) if !self.demand.accepts_partial && *scope != Scope::Full => {
                    return Err(Refusal::Targeted(category));
                }
                Some(_) => {}
            }
        }
        flags.iter().try_for_each(|flag| match flag.known() {
            None => Err(Refusal::UnknownWord(flag.to_string())),
            Some(flag) if self.fail_on.contains(&flag) => Err(Refusal::Flagged(flag)),
            Some(_) => Ok(()),
        })
    }
}

fn parse<T: serde::de::DeserializeOwned>(payload: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(payload).map_err(unreadable)
}

fn unreadable(cause: impl ToString) -> Refusal {
    Refusal::Unreadable(cause.to_string())
}
