//! Keeps what a monitor saw: in a SQLite database, a page for people, or JUnit XML.
//!
//! A [`Recorder`] is an [`Observer`](dejavu_driver::Observer). Give it to a `Check`, or call its
//! `observe` for each event that the monitor accepts and its `flush` whenever it is idle.
//!
//! ```
//! use dejavu_driver::{Check, Options};
//! use dejavu_store::{Ending, Recorder, Run};
//!
//! # let directory = tempfile::tempdir()?;
//! # let (database, trace) = (directory.path().join("runs.db"), directory.path().join("a.csv"));
//! # std::fs::write(&trace, "close,a\n")?;
//! let spec = dejavu_syntax::parse("prop opened : Forall f . close(f) -> P open(f)").spec.unwrap();
//! let mut monitor = dejavu_planner::Interpreter::new(dejavu_planner::compile(&spec).unwrap().into());
//! let options = Options::new([trace]);
//!
//! let run = Run { traces: &options.trace.paths, ..Run::new(&spec) };
//! let mut recorder = Recorder::start(&database, &run)?;
//! let outcome = Check::new(&options).observer(&mut recorder).run(&mut monitor);
//! recorder.cover(&outcome);
//! recorder.finish(&outcome.summary, &Ending::of(&outcome, &options))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod database;
mod decide;
mod ending;
mod error;
mod explainer;
mod junit;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod locks;
mod recorder;
mod report;
mod show;
mod stand_in;
mod verdict;

pub use database::SCHEMA_VERSION;
pub use ending::Ending;
pub use error::Error;
pub use junit::Junit;
pub use recorder::{Recorder, Run};
pub use report::report;
pub use stand_in::StandIn;
