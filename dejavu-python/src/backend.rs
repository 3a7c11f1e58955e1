//! What judges events: the interpreter, or a compiled monitor.

use crate::library::Compiled;
use dejavu_driver::Error;
use dejavu_planner::Interpreter;
use dejavu_runtime::Violation;
use dejavu_runtime::pipeline::{self, Input};
use dejavu_runtime::snapshot::Persist;

pub enum Backend {
    Interpreted(Box<Interpreter>),
    Compiled(Compiled),
}

impl pipeline::Backend for Backend {
    type Rejection = Error;

    #[inline(always)]
    fn judge(&mut self, input: Input<'_>) -> Result<&[Violation], Error> {
        match self {
            Self::Interpreted(monitor) => monitor.judge(input).map_err(Error::bad_event),
            Self::Compiled(monitor) => monitor.step(input),
        }
    }
}

impl Backend {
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
