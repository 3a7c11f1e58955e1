//! What a run says once it has read its input.

use crate::error::Error;
use crate::judge::Judge;
use crate::options::Mode;
use crate::relations;

pub fn conclude(judge: &mut Judge<'_>, is_cut_short: bool) -> Result<(), Error> {
    // "0 errors detected!" would read as a pass. The run ends with an error instead.
    if !is_cut_short && empty_pass(judge).is_some() {
        return Ok(());
    }
    let (summary, output) = (judge.tally.summary(), &mut judge.output);
    if !is_cut_short && !judge.options.trace.allow_vacuous && !output.closed {
        summary.vacuity().iter().try_for_each(|it| output.message(format!("warning: {it}\n")))?;
    }
    output.report(&summary)?;
    if judge.options.mode == Some(Mode::Profile) {
        output.report(relations::profile(judge.monitor))?;
    }
    output.flush()?;
    if is_cut_short {
        output.message("warning: interrupted before the end of the trace\n")?;
    }
    Ok(())
}

/// The error of a run that would pass only because it has checked nothing.
pub fn empty_pass(judge: &Judge<'_>) -> Option<Error> {
    let summary = judge.tally.summary();
    let error = summary.vacuity().filter(|_| summary.is_clean())?;
    let hint = "--separator, --name-field and --input change how names are read; \
                if such a trace is expected, pass --allow-vacuous";
    (!judge.options.trace.allow_vacuous).then(|| Error::new(error).with_hint(hint))
}
