//! Which notice the page gets in place of a result, and the command that goes with it.

use super::Settings;
use crate::ledger::{Cause, Fault};
use crate::recorder::RepairHint;
use crate::render::receipt::{Notice, Receipt, Remedy};

impl Settings {
    pub(super) fn notice_of_refusal(&self, refusal: &str) -> Receipt {
        match RepairHint::fault_in(refusal) {
            Some(fault) => Receipt::of_notice(Notice::NeedsRepair, Some(fault), self.repair()),
            None => Receipt::of_notice(Notice::CannotStart, Some(refusal), Remedy::Correct),
        }
    }

    /// `fault` is what the reader met, and `is_stopped` says that the writer has stopped the ledger.
    pub(super) fn notice_of_fault(&self, fault: Option<&Fault>, is_stopped: bool) -> Receipt {
        let notice = match fault.map(|fault| &fault.cause) {
            Some(cause) if is_stopped && cause.needs_repair() => Notice::NeedsRepair,
            Some(Cause::NoSecret) => Notice::Stopped,
            _ if is_stopped => Notice::Stopped,
            Some(cause) if cause.is_damage() => Notice::Damaged,
            _ => Notice::Unreadable,
        };
        self.notice(notice, fault)
    }

    pub(super) fn notice(&self, notice: Notice, fault: Option<&Fault>) -> Receipt {
        let remedy = match fault {
            Some(fault) if fault.cause.needs_repair() => self.repair(),
            _ => Remedy::Status(self.hint.status_command(self.home.path())),
        };
        Receipt::of_notice(notice, fault.map(Fault::to_string).as_deref(), remedy)
    }

    fn repair(&self) -> Remedy {
        Remedy::Repair(self.hint.repair_command(None))
    }
}
