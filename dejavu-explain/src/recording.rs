//! A copy of the judged events in a temporary file, which is quick to read many times.

use crate::tree::Citation;
use dejavu_driver::trace::Event;
use dejavu_driver::{Error, Observer, Step};
use dejavu_runtime::phase::PhaseError;
use dejavu_runtime::{Time, Value, Violation};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

const BLOCK_EVENTS: usize = 2048;
const BLOCK_TEXT: usize = 256 << 10;

/// The events that a monitor has accepted, at positions from 1. As an [`Observer`] it records a
/// run. A first phase may give them numbers that differ from their positions.
#[derive(Default)]
pub struct Recording {
    /// Made when the first block is full.
    file: Option<File>,
    written: Vec<Extent>,
    /// The events after those in the file.
    tail: Block,
    /// The block that was read last, and its position.
    cached: Option<(usize, Arc<Block>)>,
}

struct Extent {
    bytes: Range<u64>,
    last_event: u64,
    last_time: Time,
}

/// Consecutive events of one trace file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Block {
    /// The number of events before these.
    before: u64,
    file: String,
    rows: Vec<Row>,
    /// Where each field ends in `text`. An event's fields are its name, its time and its values.
    ends: Vec<usize>,
    text: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct Row {
    number: u64,
    index: Option<usize>,
    ticks: i128,
    line: u64,
    fields: Range<usize>,
}

impl Recording {
    pub fn event_count(&self) -> u64 {
        self.tail.last_event()
    }

    fn push(&mut self, &Step { number, event, .. }: &Step<'_>) -> io::Result<()> {
        let Block { rows, text, file, .. } = &self.tail;
        if rows.len() == BLOCK_EVENTS || text.len() > BLOCK_TEXT || file != event.file {
            self.write_tail()?;
            self.tail.file = event.file.into();
        }
        self.cached = None;
        self.tail.push(number, event);
        Ok(())
    }

    fn write_tail(&mut self) -> io::Result<()> {
        let Some(last) = self.tail.rows.last() else { return Ok(()) };
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let bytes = postcard::to_extend(&self.tail, Vec::new()).map_err(io::Error::other)?;
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(&bytes)?;
        let (last_event, last_time) = (self.tail.last_event(), last.time());
        let bytes = start..start + bytes.len() as u64;
        self.written.push(Extent { bytes, last_event, last_time });
        self.tail = Block { before: last_event, ..Block::default() };
        Ok(())
    }

    /// The block that has this event.
    pub(crate) fn block_of(&mut self, event: u64) -> io::Result<Arc<Block>> {
        self.block(self.written.partition_point(|extent| extent.last_event < event))
    }

    fn block(&mut self, position: usize) -> io::Result<Arc<Block>> {
        if let Some((_, block)) = self.cached.as_ref().filter(|(at, _)| *at == position) {
            return Ok(block.clone());
        }
        let block = match (self.written.get(position), &mut self.file) {
            (Some(Extent { bytes: range, .. }), Some(file)) => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                file.seek(SeekFrom::Start(range.start))?;
                file.read_exact(&mut bytes)?;
                postcard::from_bytes(&bytes).map_err(io::Error::other)?
            }
            _ => self.tail.clone(),
        };
        Ok(self.cached.insert((position, Arc::new(block))).1.clone())
    }

    pub(crate) fn time(&mut self, event: u64) -> io::Result<Time> {
        Ok(self.block_of(event)?.time(event))
    }

    /// The first event that is at most `bound` older than `event`.
    pub(crate) fn first_within(&mut self, bound: u64, event: u64) -> io::Result<u64> {
        let now = self.time(event)?;
        let is_older = |time| !now.is_within(bound, time);
        let block = self.block(self.written.partition_point(|it| is_older(it.last_time)))?;
        Ok(block.before + block.rows.partition_point(|row| is_older(row.time())) as u64 + 1)
    }

    /// The number of the event at this position.
    pub(crate) fn number(&mut self, event: u64) -> io::Result<u64> {
        Ok(self.block_of(event)?.row(event).number)
    }

    pub(crate) fn cite(&mut self, event: u64) -> io::Result<Citation> {
        let block = self.block_of(event)?;
        let (row, number) = (block.row(event), block.row(event).number);
        let [name, time] = [0, 1].map(|at| block.field(row.fields.start + at).to_owned());
        let values = block.values(event).map(str::to_owned).collect();
        let time = Some(time).filter(|time| !time.is_empty());
        Ok(Citation { number, name, values, time, file: block.file.clone(), line: row.line })
    }
}

impl Observer for Recording {
    fn observe(&mut self, step: &Step<'_>, _: &[Violation]) -> Result<(), PhaseError> {
        self.push(step).map_err(|cause| failure(cause).into())
    }
}

pub(crate) fn failure(cause: io::Error) -> Error {
    let directory = std::env::temp_dir();
    Error::new(format!("cannot keep a copy of the trace in {}: {cause}", directory.display()))
}

impl Block {
    fn push(&mut self, number: u64, event: &Event<'_>) {
        let start = self.ends.len();
        let values = event.values.iter().map(|value| Value::canonical(value));
        for field in [event.name, event.written_time.unwrap_or_default()].into_iter().chain(values)
        {
            self.text.push_str(field);
            self.ends.push(self.text.len());
        }
        let (ticks, fields) = (event.time.ticks(), start..self.ends.len());
        self.rows.push(Row { number, index: event.index, ticks, line: event.line, fields });
    }

    pub(crate) fn last_event(&self) -> u64 {
        self.before + self.rows.len() as u64
    }

    /// The event's position in the spec.
    pub(crate) fn index(&self, event: u64) -> Option<usize> {
        self.row(event).index
    }

    pub(crate) fn time(&self, event: u64) -> Time {
        self.row(event).time()
    }

    pub(crate) fn values(&self, event: u64) -> impl Iterator<Item = &str> {
        self.row(event).fields.clone().skip(2).map(|at| self.field(at))
    }

    fn row(&self, event: u64) -> &Row {
        &self.rows[(event - self.before - 1) as usize]
    }

    fn field(&self, at: usize) -> &str {
        &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
    }
}

impl Row {
    fn time(&self) -> Time {
        Time::from_ticks(self.ticks).expect("the ticks came from a time")
    }
}
