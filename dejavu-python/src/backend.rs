//! What judges events: the interpreter, or a compiled monitor.

use crate::library::Compiled;
use dejavu_driver::Error;
use dejavu_driver::trace::Event;
use dejavu_planner::Interpreter;
use dejavu_runtime::snapshot::Persist;
use dejavu_runtime::{Monitor, Violation};

pub enum Backend {
    Interpreted(Box<Interpreter>),
    Compiled(Compiled),
}

impl Backend {
    #[inline(always)]
    pub fn step(&mut self, event: &Event<'_>) -> Result<&[Violation], Error> {
        match self {
            Self::Interpreted(monitor) => {
                monitor.step(event.index, event.values, event.time).map_err(Error::bad_event)
            }
            Self::Compiled(monitor) => monitor.step(event),
        }
    }

    /// The C interface does not show a compiled monitor's relations.
    pub fn interpreter(&mut self) -> Option<&mut Interpreter> {
        if let Self::Interpreted(monitor) = self { Some(monitor) } else { None }
    }

    pub fn snapshot(&mut self) -> Result<Vec<u8>, Error> {
        match self {
            Self::Interpreted(monitor) => Ok(monitor.snapshot()),
            Self::Compiled(monitor) => monitor.snapshot(),
        }
    }

    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        let monitor =
            self.interpreter().ok_or_else(|| Error::new("a pickle resumes interpreted"))?;
        monitor.restore(snapshot).map_err(Error::new)
    }
}
