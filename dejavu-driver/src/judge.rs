//! The ledger and the output of a run.

use crate::error::Error;
use crate::ledger::Ledger;
use crate::observer::Observer;
use crate::options::Options;
use crate::output::Output;
use crate::trace::{Event, Flow};
use dejavu_runtime::Monitor;
use dejavu_runtime::phase::Phase;

pub struct Judge<'a> {
    pub options: &'a Options,
    pub ledger: Ledger<&'a mut dyn Monitor, &'a mut dyn Observer>,
    pub output: Output<'a>,
}

impl Judge<'_> {
    /// Judges an event of the trace, or what `phase` makes of it.
    #[inline(always)]
    pub fn event(&mut self, phase: Option<&mut dyn Phase>, raw: &Event<'_>) -> Result<Flow, Error> {
        let Self { options, ledger, output } = self;
        output.has_violations = false;
        match phase {
            Some(phase) => ledger.feed(phase, raw, output)?,
            None => ledger.judge(raw, ledger.stepper.raw_events + 1, output)?,
        }
        Ok(if output.has_violations && options.fail_fast { Flow::Stop } else { Flow::Continue })
    }
}
