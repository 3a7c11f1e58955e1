//! The values that traces may have, and the events made of them: the automaton's alphabet.

use super::sorts::{Links, Slot};
use super::subject::Formula;
use super::{Subject, numbers};
use crate::{Budget, Decided, Event, IndexSet};
use dejavu_logic::{Term, Variable};
use dejavu_runtime::{EventSignature, Number, Text};
use foldhash::HashMap;
use itertools::Itertools;

/// The letter for every event that no spec mentions.
pub const OTHER: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// Stands for any value of the sort that is no constant.
    Free {
        sort: usize,
        index: usize,
    },
    Constant(usize),
    /// No event has it. Two of them are equal if their numbers are.
    Unseen(usize),
}

#[derive(Default)]
pub struct Sort {
    pub values: Vec<Value>,
    /// The texts of the free values: one list for each way in which orderings can see them.
    pub placements: Vec<Vec<Text>>,
}

pub struct Universe {
    pub sorts: Vec<Sort>,
    /// Each event's name and values.
    pub letters: IndexSet<(Text, Vec<Value>)>,
    constants: IndexSet<Text>,
    sort_of: HashMap<Slot, usize>,
    other: Text,
}

impl Universe {
    /// Every event that the specs accept, over `count` free values of each sort and the constants.
    pub fn open(subjects: &[&Subject], count: usize, budget: &Budget) -> Decided<Self> {
        let mut universe = Self::new(subjects, &Links::new(subjects), count, budget)?;
        for event in events(subjects).unique_by(|event| &event.name) {
            let choices = (0..event.parameters.len()).map(|position| {
                let sort = universe.sort_of[&Slot::Position(event.name.clone(), position)];
                universe.sorts[sort].values.clone()
            });
            let rows = choices.collect_vec().into_iter().multi_cartesian_product();
            for (tried, values) in rows.enumerate() {
                budget.check((universe.letters.len().max(tried)) * (values.len() + 1))?;
                if subjects.iter().all(|subject| universe.accepts(subject, &event.name, &values)) {
                    universe.letters.insert((event.name.clone(), values));
                }
            }
        }
        Ok(universe)
    }

    /// Only these events, which the spec accepts.
    pub fn closed(subject: &Subject, events: &[&Event], budget: &Budget) -> Decided<Self> {
        let mut links = Links::new(&[subject]);
        for event in events {
            for (position, value) in event.values.iter().enumerate() {
                let slot = links.slot(Slot::Position(event.name.clone(), position));
                links.constants.push((slot, value.clone()));
            }
        }
        let mut universe = Self::new(&[subject], &links, 0, budget)?;
        universe.letters = events.iter().map(|event| universe.letter_of(event)).collect();
        Ok(universe)
    }

    fn new(subjects: &[&Subject], links: &Links, count: usize, budget: &Budget) -> Decided<Self> {
        budget.check(count)?;
        let members = (0..links.slots.len()).into_group_map_by(|&slot| links.root(slot));
        let roots: IndexSet<usize> = members.keys().copied().sorted().collect();
        let sort = |slot: usize| roots.get_index_of(&links.root(slot)).unwrap_or_default();
        let used = links.constants.iter().map(|(slot, text)| (sort(*slot), text.as_str()));
        let used = used.unique().into_group_map();
        let [compared, numeric] = [&links.compared, &links.numeric]
            .map(|slots| slots.iter().map(|&slot| sort(slot)).collect::<IndexSet<_>>());
        let is_event = |name: &str| events(subjects).any(|e| e.name.eq_ignore_ascii_case(name));
        let mut universe = Self {
            sorts: Vec::new(),
            letters: IndexSet::default(),
            constants: links.constants.iter().map(|(_, text)| text.clone()).collect(),
            sort_of: links.slots.iter().cloned().zip((0..links.slots.len()).map(sort)).collect(),
            other: (0..)
                .map(|n| format!("other{}", "_".repeat(n)).into())
                .find(|name: &Text| !is_event(name))
                .unwrap_or_default(),
        };
        for (sort, root) in roots.iter().enumerate() {
            let constants = used.get(&sort).map_or(&[][..], Vec::as_slice);
            let (stem, count) =
                match (parameter(subjects, &members[root], links), &members[root][..]) {
                    (None, _) => ("", 0),
                    (Some(name), [_]) => (name, count.min(1)),
                    (Some(name), _) => (name, count),
                };
            let placements = if compared.contains(&sort) && count > 0 {
                numbers::placements(constants, count, budget)?
            } else {
                let stem = if numeric.contains(&sort) { "" } else { stem };
                let names = (1..).map(|n| Text::from(format!("{stem}{n}")));
                vec![names.filter(|name| !constants.contains(&name.as_str())).take(count).collect()]
            };
            let free = (0..count).map(|index| Value::Free { sort, index });
            let values = free.chain(constants.iter().map(|text| universe.constant(text))).collect();
            universe.sorts.push(Sort { values, placements });
        }
        Ok(universe)
    }

    pub fn sort_of(&self, subject: usize, variable: Variable) -> usize {
        self.sort_of[&Slot::Variable(subject, variable)]
    }

    pub fn constant(&self, text: &str) -> Value {
        Value::Constant(self.constants.get_index_of(text).expect("every constant has a sort"))
    }

    pub fn letter_of(&self, event: &Event) -> (Text, Vec<Value>) {
        (event.name.clone(), event.values.iter().map(|text| self.constant(text)).collect())
    }

    /// A `placement` beyond the last of the value's sort means the last. Unseen values are no numbers.
    pub fn text(&self, value: Value, placement: usize) -> &str {
        match value {
            Value::Free { sort, index } => {
                let placements = &self.sorts[sort].placements;
                &placements[placement.min(placements.len() - 1)][index]
            }
            Value::Constant(constant) => &self.constants[constant],
            Value::Unseen(_) => "",
        }
    }

    /// `placements` has one for each sort, or none for the first ones.
    pub fn event(&self, letter: usize, placements: &[usize]) -> Event {
        let Some((name, values)) = self.letters.get_index(letter) else {
            return Event { name: self.other.clone(), values: Vec::new() };
        };
        let text = |&value: &Value| {
            let placement = value.sort().and_then(|sort| placements.get(sort));
            self.text(value, placement.copied().unwrap_or(0)).into()
        };
        Event { name: name.clone(), values: values.iter().map(text).collect() }
    }

    /// Whether the event has numbers wherever the spec demands them.
    fn accepts(&self, subject: &Subject, name: &str, values: &[Value]) -> bool {
        let Some(event) = subject.event(name) else { return true };
        let texts = values.iter().map(|&value| self.text(value, 0));
        let arguments =
            (0..).map(Term::Argument).zip(texts.clone().map(|t| Term::Constant(t.into())));
        let is_ordered = |condition: &Formula| {
            !condition.is(false)
                && !condition.substitute(&arguments.clone().collect_vec()).is(false)
        };
        let mut positions = subject.core.numbers[event].iter().zip(texts);
        positions.all(|(condition, text)| Number::parse(text).is_some() || !is_ordered(condition))
    }
}

impl Value {
    /// The sort of a free value.
    pub fn sort(self) -> Option<usize> {
        if let Self::Free { sort, .. } = self { Some(sort) } else { None }
    }
}

fn events<'a>(subjects: &[&'a Subject]) -> impl Iterator<Item = &'a EventSignature> {
    subjects.iter().flat_map(|subject| &subject.events)
}

/// The name of the first argument position among `slots`.
fn parameter<'a>(subjects: &[&'a Subject], slots: &[usize], links: &Links) -> Option<&'a str> {
    slots.iter().find_map(|&slot| {
        let Slot::Position(name, position) = &links.slots[slot] else { return None };
        let event = events(subjects).find(|event| event.name == *name)?;
        Some(event.parameters[*position].as_str())
    })
}
