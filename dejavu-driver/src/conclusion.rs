//! What a run says once it has read its input.

use crate::error::Error;
use crate::judge::Judge;
use crate::options::Mode;
use crate::relations;

const VACUOUS: &str = "
*** WARNING: none of the spec's events occurs in the trace, so its verdicts say nothing.
    Compare the event names; --separator, --name-field and --input change how they are read.
";

pub fn conclude(judge: &mut Judge<'_>, is_cut_short: bool) -> Result<(), Error> {
    let (summary, output) = (judge.tally.summary(), &mut judge.output);
    output.report(&summary)?;
    if judge.options.mode == Some(Mode::Profile) {
        output.report(relations::profile(judge.monitor))?;
    }
    output.flush()?;
    if summary.is_vacuous() && !output.closed {
        output.message(VACUOUS)?;
    }
    if is_cut_short {
        output.message("warning: interrupted before the end of the trace\n")?;
    }
    Ok(())
}
