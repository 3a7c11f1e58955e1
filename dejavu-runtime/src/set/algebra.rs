//! Sets, and the operations on them that need no values.

use super::codes::Codes;
use super::diagram::Diagram;
use super::runs::{ALL_CODES, Runs};
use crate::state::{SavedSet, Slot};
use smallvec::SmallVec;

/// What a formula puts in a column of a relation that it reads as a set.
#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    Value(&'a str),
    Variable(Slot),
}

impl<'a> Column<'a> {
    pub(crate) fn value(self) -> Option<&'a str> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub(crate) fn slot(self) -> Option<Slot> {
        if let Self::Variable(slot) = self { Some(slot) } else { None }
    }
}

/// An immutable set of assignments of values to slots. Clones share their memory.
#[derive(Clone, Debug)]
pub struct Set(pub(super) Form);

/// A set is a BDD, unless it depends on one slot at most and has a smaller form.
#[derive(Clone, Debug)]
pub(super) enum Form {
    Constant(bool),
    Runs(Slot, Runs),
    Diagram(Diagram),
}

/// A diagram over one slot becomes runs if it has fewer bounds than this, or than it has bytes.
const ALWAYS_INLINE: usize = 1024;

impl Set {
    pub const EMPTY: Self = Self::everything_if(false);
    pub const EVERYTHING: Self = Self::everything_if(true);

    pub const fn everything_if(condition: bool) -> Self {
        Self(Form::Constant(condition))
    }

    /// The assignments that have `value` in `slot`.
    pub fn single(slot: Slot, value: &str, codes: &mut Codes) -> Self {
        Self::from_runs(slot, Runs::single(codes.encode(value)))
    }

    /// The assignments that have the same value in two slots.
    pub fn equal(a: Slot, b: Slot) -> Self {
        Diagram::equality(a, b).into()
    }

    /// Merges sets of like size, so that no member is copied more than a logarithm of times.
    pub(crate) fn union_of(sets: impl Iterator<Item = Self>) -> Self {
        let mut partial = SmallVec::<[Self; 8]>::new();
        for (count, set) in (1u64..).zip(sets) {
            let merges = partial.len() - count.trailing_zeros() as usize;
            let merged = partial.drain(merges..).rfold(set, |union, earlier| union.or(&earlier));
            partial.push(merged);
        }
        partial.iter().rfold(Self::EMPTY, |union, set| union.or(set))
    }

    pub(super) fn from_runs(slot: Slot, runs: Runs) -> Self {
        match runs {
            Runs::Constant(value) => Self::everything_if(value),
            runs => Self(Form::Runs(slot, runs)),
        }
    }

    fn diagram(&self) -> Diagram {
        match &self.0 {
            Form::Constant(value) => Diagram::from_bounds(0, if *value { &[0] } else { &[] }),
            Form::Runs(slot, runs) => Diagram::from_bounds(*slot, &runs.bounds()),
            Form::Diagram(diagram) => diagram.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.0, Form::Constant(false))
    }

    /// Whether the assignment of `codes` to the first slots is a member.
    #[inline]
    pub(super) fn contains(&self, codes: &[u32]) -> bool {
        match &self.0 {
            Form::Constant(value) => *value,
            Form::Runs(slot, runs) => runs.contains(codes[usize::from(*slot)]),
            Form::Diagram(diagram) => diagram.contains(|slot| codes[usize::from(slot)]),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.0 {
            Form::Constant(_) => 0,
            Form::Runs(_, runs) => runs.bytes(),
            Form::Diagram(diagram) => diagram.bytes(),
        }
    }

    pub fn complement(&self) -> Self {
        Self::EVERYTHING.without(self)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a || b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && !b)
    }

    pub fn iff(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a == b)
    }

    fn combine(&self, other: &Self, operator: fn(bool, bool) -> bool) -> Self {
        match (&self.0, &other.0) {
            (Form::Constant(a), _) => other.map(|b| operator(*a, b)),
            (_, Form::Constant(b)) => self.map(|a| operator(a, *b)),
            (Form::Runs(slot, a), Form::Runs(other_slot, b)) if slot == other_slot => {
                Self::from_runs(*slot, a.combine(b, &ALL_CODES, operator))
            }
            _ => self.diagram().combine(&other.diagram(), operator).into(),
        }
    }

    /// Applies a function to every assignment's membership.
    fn map(&self, function: impl Fn(bool) -> bool) -> Self {
        match (function(false), function(true), &self.0) {
            (false, true, _) => self.clone(),
            (true, false, Form::Constant(value)) => Self::everything_if(!value),
            (true, false, Form::Runs(slot, runs)) => {
                Self::from_runs(*slot, runs.combine(&Runs::Constant(true), &ALL_CODES, |a, _| !a))
            }
            (true, false, Form::Diagram(diagram)) => diagram.combine(diagram, |a, _| !a).into(),
            (always, ..) => Self::everything_if(always),
        }
    }

    /// The assignments for which some value in `slot` gives a member.
    pub fn exists(&self, slot: Slot) -> Self {
        self.project(|other| other == slot)
    }

    pub(super) fn project(&self, dropped: impl Fn(Slot) -> bool) -> Self {
        match &self.0 {
            Form::Runs(slot, _) if dropped(*slot) => Self::EVERYTHING,
            Form::Diagram(diagram) => diagram.exists(dropped).into(),
            _ => self.clone(),
        }
    }

    pub(super) fn restrict(&self, slot: Slot, code: u32) -> Self {
        match &self.0 {
            Form::Runs(own, runs) if *own == slot => Self::everything_if(runs.contains(code)),
            Form::Diagram(diagram) => diagram.restrict(slot, code).into(),
            _ => self.clone(),
        }
    }

    /// Reads a stored set, whose slots are its columns, as a formula with these columns does.
    pub(super) fn select(&self, columns: &[Column], codes: &mut Codes) -> Self {
        let mut set = self.clone();
        for (slot, column) in (0..).zip(columns) {
            if let Column::Value(value) = column {
                set = set.restrict(slot, codes.encode(value));
            }
        }
        let target = |slot| columns[usize::from(slot)].slot().unwrap_or(slot);
        match set.0 {
            Form::Constant(_) => set,
            Form::Runs(slot, runs) => Self(Form::Runs(target(slot), runs)),
            Form::Diagram(diagram) => diagram.rename(target).into(),
        }
    }

    pub(super) fn save(&self) -> SavedSet {
        match &self.0 {
            Form::Constant(value) => SavedSet::Constant(*value),
            Form::Runs(slot, runs) => SavedSet::Runs { slot: *slot, bounds: runs.bounds() },
            Form::Diagram(diagram) => SavedSet::Diagram(diagram.save()),
        }
    }

    /// Gives `None` unless `saved` is a set over the first `slots` slots.
    pub(super) fn load(saved: SavedSet, slots: usize) -> Option<Self> {
        match saved {
            SavedSet::Constant(value) => Some(Self::everything_if(value)),
            SavedSet::Runs { slot, bounds } => {
                let valid = usize::from(slot) < slots && bounds.is_sorted_by(|a, b| a < b);
                valid.then(|| Self::from_runs(slot, Runs::new(&bounds)))
            }
            SavedSet::Diagram(nodes) => Diagram::load(&nodes, slots).map(Self::from),
        }
    }
}

impl From<Diagram> for Set {
    fn from(diagram: Diagram) -> Self {
        if let Some(value) = diagram.as_constant() {
            return Self::everything_if(value);
        }
        if let [slot] = diagram.slots()[..] {
            let most = ALWAYS_INLINE.max(diagram.bytes());
            let bounds = diagram.bounds(most);
            if bounds.len() < most {
                return Self::from_runs(slot, Runs::new(&bounds));
            }
        }
        Self(Form::Diagram(diagram))
    }
}
