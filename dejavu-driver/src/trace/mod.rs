//! Reads a trace, without judging it.
//!
//! `files` goes through the files, from where `resume` finds a checkpoint's place. In each, bytes
//! become text (`input`, `compression`, `follow`), text becomes rows (`reader`, `split`, `batch`), and
//! rows become events (`csv`, `columns`, `positional`, `json`), whose names and times are then
//! checked (`names`, `clock`).

mod archives;
mod batch;
mod clock;
mod columns;
mod compression;
mod consumer;
mod csv;
mod cursor;
mod emitter;
mod files;
mod fingerprint;
mod follow;
mod format;
mod input;
mod json;
mod landmark;
mod likeness;
mod names;
mod os;
mod position;
mod positional;
mod reader;
mod resume;
mod single;
mod split;
mod title;
mod watch;

pub(crate) use clock::{Clock, with_decimal_point};
pub use consumer::{Consumer, Control, Event, Flow};
pub use files::Trace;
pub(crate) use input::is_stdin;
pub(crate) use landmark::Landmark;
pub use likeness::normalized_name;
pub use position::Position;
pub(crate) use position::{FileState, HeaderId, Place};
pub use positional::unpadded;
pub use reader::RECORD_LIMIT;
pub use single::{check_name, parse_time, split_row};
