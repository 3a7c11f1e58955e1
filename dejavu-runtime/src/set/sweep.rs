//! Garbage collection of codes.

use super::algebra::{Form, Set};
use super::codes::Codes;
use super::runs::{ALL_CODES, Runs, Span, UNSEEN};
use hashbrown::HashSet;

impl Codes {
    pub(crate) fn usage(&self) -> Usage {
        Usage { depth_changes: vec![0; self.values.len() + 1], ..Usage::default() }
    }

    /// Forgets the values that no relation tells apart from an unseen one.
    pub(crate) fn sweep(&mut self, usage: Usage) {
        let in_diagrams = Set::union_of(usage.diagrams.into_iter());
        let mut depth = 0;
        self.free.clear();
        for (code, (value, change)) in (0..).zip(self.values.iter_mut().zip(usage.depth_changes)) {
            depth += change;
            if depth == 0 && !in_diagrams.contains(&[code]) {
                value.take().and_then(|value| self.by_value.remove(&value));
                self.numbers.remove(&code);
                self.free.push(code);
            }
        }
        self.free.reverse();
        self.next_sweep = self.by_value.len() + self.by_value.len().max(usage.work / 16);
    }
}

/// The codes that a sweep must keep.
#[derive(Debug, Default)]
pub struct Usage {
    /// At each code, the number of used runs that start there less the number that end.
    depth_changes: Vec<i64>,
    diagrams: Vec<Set>,
    /// The parts that sets share, by address, so that each is marked once.
    visited: HashSet<(usize, Span, bool)>,
    work: usize,
}

impl Usage {
    pub(super) fn mark(&mut self, set: &Set) {
        self.work += 1 + set.bytes() / size_of::<u32>();
        match &set.0 {
            Form::Constant(_) => {}
            Form::Diagram(diagram) => self.diagrams.push(diagram.distinguished_codes().into()),
            Form::Runs(_, runs) => self.mark_runs(runs),
        }
    }

    fn mark_runs(&mut self, runs: &Runs) {
        let unseen = runs.contains(UNSEEN);
        let last = self.depth_changes.len() - 1;
        let mut is_new =
            |fork, span: &Span| self.visited.insert((fork as usize, span.clone(), unseen));
        runs.visit(&ALL_CODES, &mut is_new, &mut |span, (first, flips)| {
            let starts = [*span.start()].into_iter().chain(flips.iter().copied());
            let ends = flips.iter().copied().chain([span.end().saturating_add(1)]);
            for (start, end) in starts.zip(ends).skip(usize::from(first == unseen)).step_by(2) {
                self.depth_changes[last.min(start as usize)] += 1;
                self.depth_changes[last.min(end as usize)] -= 1;
            }
        });
    }
}
