//! What a run says once it has read its input.

use crate::error::Error;
use crate::judge::Judge;
use crate::options::Mode;
use crate::relations;

pub fn conclude(judge: &mut Judge<'_>, is_cut_short: bool) -> Result<(), Error> {
    let (summary, output) = (judge.ledger.summary(), &mut judge.output);
    // "0 errors detected!" would read as a pass. The run ends with an error instead.
    if !is_cut_short && summary.empty_pass(&judge.options.trace).is_some() {
        return Ok(());
    }
    if !is_cut_short && !judge.options.trace.allow_vacuous && !output.closed {
        summary.vacuity().iter().try_for_each(|it| output.message(format!("warning: {it}\n")))?;
    }
    output.print(summary.describe())?;
    if judge.options.mode == Some(Mode::Profile) {
        output.print(relations::profile(judge.ledger.stepper.monitor))?;
    }
    output.flush()?;
    if is_cut_short {
        output.message("warning: interrupted before the end of the trace\n")?;
    }
    Ok(())
}
