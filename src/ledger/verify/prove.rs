//! Proves to someone without the ledger that one record is in it.

use super::reader;
use crate::ledger::format::leaves;
use crate::ledger::{Cause, Error, Line, Source};
use crate::tlog::{self, InclusionProver, Proof};

/// The proof of the last record that `is_wanted` picks, under the ledger's latest checkpoint.
/// `None` if it picks none.
pub fn prove(
    source: &Source,
    is_wanted: impl Fn(&Line<'_>) -> bool,
) -> Result<Option<Proof>, Error> {
    let active = source.layout.active();
    let pick = |wanted: &mut Option<_>, line: &Line<'_>| {
        if is_wanted(line) {
            *wanted = Some((line.sequence, line.text().as_bytes().to_vec()));
        }
    };
    let (report, wanted) = reader::read(source, || None, pick);
    let checkpoint = report.into_checkpoint()?;
    let Some((index, record)) = wanted else {
        return Ok(None);
    };
    let tree = checkpoint.claim();
    if index >= tree.size {
        return Err(Cause::NotSignedYet(index).in_file(active));
    }

    // The path depends on the record's index, so the leaves take a second pass.
    let begin = || (InclusionProver::new(index, tree.size), None);
    let (_, (prover, pruned)) = reader::read(source, begin, |(prover, pruned), line| {
        pruned.get_or_insert_with(|| {
            let mut indices = 0..;
            leaves::for_each(&source.layout, line.sequence, |leaf| {
                prover.push(indices.next().unwrap_or_default(), leaf);
                Ok(())
            })
        });
        prover.push(line.sequence, *line.leaf);
    });
    pruned.transpose()?;
    let path = prover.finish();
    let leaf = tlog::leaf_hash(&record);
    tlog::check_inclusion(leaf, index, tree.size, &path, &tree.root)
        .map_err(|_| Cause::ChangedWhileRead.in_file(active))?;
    Ok(Some(Proof {
        record,
        index,
        path,
        checkpoint,
    }))
}
