//! A run in progress: what happens at each event, and between events.

use crate::error::Error;
use crate::judge::Judge;
use crate::trace::{Consumer, Control, Event, Flow, Position};
use dejavu_runtime::phase::Phase;

pub struct Session<'a> {
    pub judge: Judge<'a>,
    pub phase: Option<&'a mut dyn Phase>,
    pub interrupt: &'a mut dyn FnMut() -> bool,
    pub interrupted: bool,
}

impl Session<'_> {
    pub fn flush(&mut self) -> Result<(), Error> {
        self.judge.output.flush()?;
        self.judge.observer.iter_mut().try_for_each(|observer| observer.flush().map_err(Error::new))
    }

    pub fn summarise(&mut self) -> Result<(), Error> {
        let summary = self.judge.tally.summary();
        self.judge.output.report(&summary)?;
        if summary.is_vacuous() && !self.judge.output.closed {
            self.judge.output.message(VACUOUS)?;
        }
        Ok(())
    }
}

const VACUOUS: &str = "
*** WARNING: none of the spec's events occurs in the trace, so its verdicts say nothing.
    Compare the event names; --separator, --name-field and --input change how they are read.
";

impl Consumer for Session<'_> {
    fn event(&mut self, event: &Event<'_>) -> Result<Flow, Error> {
        match &mut self.phase {
            None => self.judge.event(event),
            Some(phase) => self.judge.event_through(*phase, event),
        }
    }

    fn control(&mut self, control: Control) -> Result<Flow, Error> {
        match control {
            Control::Init => self.judge.verdicts.reset(),
            Control::End => {
                self.judge.output.report(format!("{}\n", self.judge.tally.summary()))?
            }
        }
        Ok(Flow::Continue)
    }

    fn skipped(&mut self, error: Error) -> Result<Flow, Error> {
        self.judge.tally.totals.bad_events += 1;
        self.judge.output.message(format!("error: {error}\n"))?;
        Ok(Flow::Continue)
    }

    fn pause(&mut self, position: &Position) -> Result<Flow, Error> {
        self.flush()?;
        let output = &mut self.judge.output;
        if position.live {
            output.progress = None;
        } else if let Some(progress) = &mut output.progress {
            progress.update(position.bytes, self.judge.tally.totals.raw_events);
        }
        self.interrupted = (self.interrupt)();
        Ok(if self.interrupted || output.closed { Flow::Stop } else { Flow::Continue })
    }
}
