//! The numbers that stand for values in sets.

use super::runs::{ALL_CODES, Runs, Span};
use super::{Form, Set};
use crate::Text;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

/// Values numbered densely, in order of first appearance, so that neighbours form runs.
///
/// A code that is not in use behaves in every set as a value never seen. So a new value needs no
/// update, and quantifiers are exact over an infinite domain.
#[derive(Clone, Debug, Default)]
pub struct Codes {
    by_value: HashMap<Text, u32>,
    values: Vec<Option<Text>>,
    /// Forgotten codes, greatest first.
    free: Vec<u32>,
    next_sweep: usize,
}

/// This code and those just below it are never handed out.
pub(super) const UNSEEN: u32 = u32::MAX;
const FIRST_SWEEP: usize = 1024;

impl Codes {
    pub(super) fn encode(&mut self, value: &str) -> u32 {
        if let Some(&code) = self.by_value.get(value) {
            return code;
        }
        let code = self.free.pop().unwrap_or_else(|| {
            self.values.push(None);
            self.end() - 1
        });
        self.values[code as usize] = Some(value.into());
        self.by_value.insert(value.into(), code);
        code
    }

    /// The codes of `values`. Those without one borrow an unused code, equal only if they are.
    #[inline]
    pub(super) fn look_up(&self, values: &[&str]) -> SmallVec<[u32; 4]> {
        let code = |value: &&str| {
            let borrowed = || UNSEEN - values.iter().take_while(|v| *v != value).count() as u32;
            self.by_value.get(*value).copied().unwrap_or_else(borrowed)
        };
        values.iter().map(code).collect()
    }

    pub(super) fn decode(&self, code: u32) -> Option<&str> {
        self.values.get(code as usize)?.as_deref()
    }

    /// One past the greatest code that was ever handed out.
    pub(super) fn end(&self) -> u32 {
        self.values.len() as u32
    }

    /// Whether enough values have arrived to pay for a sweep.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.by_value.len() >= self.next_sweep.max(FIRST_SWEEP)
    }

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
                self.free.push(code);
            }
        }
        self.free.reverse();
        self.next_sweep = self.by_value.len() + self.by_value.len().max(usage.work / 16);
    }

    pub(crate) fn save(&self) -> Vec<Option<Text>> {
        self.values.clone()
    }

    /// Gives `None` if a value has two codes.
    pub(crate) fn load(values: Vec<Option<Text>>) -> Option<Self> {
        let mut codes = Self::default();
        for (code, value) in (0..).zip(&values) {
            match value {
                Some(value) if codes.by_value.insert(value.clone(), code).is_some() => return None,
                Some(_) => {}
                None => codes.free.push(code),
            }
        }
        codes.free.reverse();
        Some(Self { values, ..codes })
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
