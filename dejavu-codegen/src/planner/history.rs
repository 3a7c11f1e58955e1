//! What has to be remembered: a definition for each temporal operator and rule, which gives its
//! value at one step from the current event and the values at the step before.

use super::events::{is_momentary, match_event, never_if_event};
use crate::formula::{Formula, Kind, Limit, Predicate, Term, Variable, Variables};
use crate::lower::{Core, Rule};
use dejavu_runtime::{Lifetime, Text};
use foldhash::HashMap;
use std::collections::BTreeSet;

/// While it is planned, a formula may have this many parts, and `GROWTH` for each in the spec.
const BASE_SIZE: usize = 20_000;
const GROWTH: usize = 4;

pub(super) struct Definition {
    /// The name of the rule or macro, if there is one.
    pub(super) name: Option<Text>,
    pub(super) parameters: Vec<Variable>,
    /// The temporal formula, or the body of the rule.
    pub(super) source: Formula,
    /// It holds at a step if `start` does, or if it held before and `keep` does.
    pub(super) start: Formula,
    pub(super) keep: Formula,
    /// With a lifetime, it also ends that long after the last `start`.
    pub(super) lifetime: Option<Lifetime>,
    /// Rows that satisfy this no longer matter, and may be dropped at any time.
    pub(super) obsolete: Option<Formula>,
    pub(super) is_rule: bool,
    /// Whether each row lasts one step, so that there are few.
    pub(super) is_transient: bool,
}

impl Definition {
    fn new(source: Formula, parameters: Vec<Variable>) -> Self {
        let (start, keep) = match source.kind() {
            Kind::Since(left, _, right) => (right.clone(), left.clone()),
            Kind::Previous(operand) => (operand.clone(), Formula::constant(false)),
            _ => (source.clone(), Formula::constant(false)),
        };
        Self {
            name: None,
            parameters,
            source,
            start,
            keep,
            lifetime: None,
            obsolete: None,
            is_rule: false,
            is_transient: false,
        }
    }
}

/// How long a definition keeps its rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Retention {
    WhileTrue,
    /// Its readers all say which rows are obsolete, so it is shared with no others.
    WhileNeeded,
    For(Lifetime),
}

pub(super) struct History {
    pub(super) variables: Variables,
    pub(super) definitions: Vec<Definition>,
    /// Set when a formula outgrew `size_limit`. Nothing planned since is of any use.
    pub(super) overflowed: bool,
    pub(super) size_limit: usize,
    uses_stamps: bool,
    rules: Vec<Rule>,
    rule_definitions: HashMap<usize, usize>,
    macro_names: HashMap<Formula, Text>,
    /// By canonical source, so that equal subformulas share a definition.
    known: HashMap<(Formula, Retention), usize>,
    next_values: HashMap<(usize, Option<usize>), Formula>,
}

impl History {
    pub(super) fn new(core: &Core, uses_stamps: bool) -> Self {
        let named =
            |(formula, name): &(Formula, Text)| (formula.simplified().canonical(), name.clone());
        Self {
            variables: core.variables.clone(),
            definitions: Vec::new(),
            overflowed: false,
            size_limit: BASE_SIZE + GROWTH * core.size,
            uses_stamps,
            rules: core.rules.clone(),
            rule_definitions: HashMap::default(),
            macro_names: core.macro_names.iter().map(named).collect(),
            known: HashMap::default(),
            next_values: HashMap::default(),
        }
    }

    /// Replaces the temporal operators and rule calls of a core formula by definitions.
    pub(super) fn store(&mut self, core: &Formula) -> Formula {
        let core = self.within_limit(core.clone()).simplified();
        let stored = core.rewrite(&mut |part| match part.kind() {
            Kind::Atom(Predicate::Rule(rule), terms) => {
                Some(Formula::atom(Predicate::Now(self.rule(*rule)), terms.clone()))
            }
            Kind::Previous(operand) => {
                let operand = self.store(operand);
                Some(self.previous(&operand))
            }
            Kind::Since(left, limit, right) => {
                let (left, right) = (self.store(left), self.store(right));
                let stored = self.since(left, *limit, right);
                if let Some((Predicate::Now(definition), _)) = stored.as_atom()
                    && let Some(name) = self.macro_names.get(&part.canonical())
                {
                    self.definitions[definition].name.get_or_insert_with(|| name.clone());
                }
                Some(stored)
            }
            _ => None,
        });
        self.within_limit(stored).simplified()
    }

    fn within_limit(&mut self, formula: Formula) -> Formula {
        self.overflowed |= formula.size() > self.size_limit;
        if self.overflowed { Formula::constant(false) } else { formula }
    }

    fn rule(&mut self, rule: usize) -> usize {
        if let Some(&definition) = self.rule_definitions.get(&rule) {
            return definition;
        }
        let Rule { name, parameters, body } = self.rules[rule].clone();
        let define = |body| Definition {
            name: Some(name.clone()),
            is_rule: true,
            ..Definition::new(body, parameters.clone())
        };
        // The body calls the rule, so the rule needs its number first.
        let definition = self.definitions.len();
        self.rule_definitions.insert(rule, definition);
        self.definitions.push(define(Formula::constant(false)));
        self.definitions[definition] = define(self.store(&body));
        definition
    }

    /// `@ formula`. What is stored anyway is just read before it is written.
    fn previous(&mut self, formula: &Formula) -> Formula {
        let has_previous = Formula::atom(Predicate::HasPrevious, Vec::new());
        let is_momentary = is_momentary(formula);
        match formula.kind() {
            _ if !formula.has(|predicate| !predicate.is_comparison()) => {
                Formula::and([has_previous, formula.clone()])
            }
            Kind::Atom(Predicate::Now(definition), terms) => {
                let is_window = self.definitions[*definition].lifetime.is_some();
                let expired = is_window.then_some(Predicate::Expired(*definition));
                let readings = [Predicate::Old(*definition)].into_iter().chain(expired);
                Formula::or(readings.map(|reading| Formula::atom(reading, terms.clone())))
            }
            Kind::Not(_) | Kind::Iff(..) if !is_momentary => {
                Formula::and([has_previous, formula.map_operands(|operand| self.previous(operand))])
            }
            Kind::And(_) | Kind::Exists(..) if !is_momentary => {
                formula.map_operands(|operand| self.previous(operand))
            }
            kind => {
                let is_transient = match kind {
                    Kind::Atom(Predicate::Old(inner), _) => self.definitions[*inner].is_transient,
                    _ => is_momentary || matches!(kind, Kind::Atom(Predicate::Expired(_), _)),
                };
                let (definition, terms) =
                    self.define(Formula::previous(formula.clone()), Retention::WhileTrue);
                self.definitions[definition].is_transient = is_transient;
                Formula::atom(Predicate::Old(definition), terms)
            }
        }
    }

    fn since(&mut self, left: Formula, limit: Limit, right: Formula) -> Formula {
        let whole = Formula::since(left.clone(), limit, right.clone());
        if !whole.is_temporal() {
            return whole;
        }
        let (Limit::Within(bound) | Limit::StrictlyWithin(bound) | Limit::Beyond(bound)) = limit
        else {
            let stamped = self.uses_stamps.then(|| self.by_stamps(&left, &right)).flatten();
            return stamped.unwrap_or_else(|| self.now(whole, Retention::WhileTrue));
        };
        if limit != Limit::Beyond(bound) && left.free().is_subset(right.free()) {
            return self.window(left, bound, limit != Limit::Within(bound), right);
        }
        let always = Formula::constant(true);
        let untimed = self.since(left.clone(), Limit::None, right.clone());
        let continued = Formula::and([left, self.previous(&untimed)]);
        match limit {
            // The best witness is the oldest, which began the current stretch.
            Limit::Beyond(_) => {
                let begins = Formula::and([right, !continued]).simplified();
                let is_young =
                    self.expiring(always, Lifetime::FromEvent(bound), begins, Predicate::Now);
                Formula::and([untimed, !is_young])
            }
            // The best witness is the newest, for the bound and for the left side alike.
            Limit::Within(_) => Formula::and([untimed, self.window(always, bound, false, right)]),
            _ => Formula::and([continued, self.window(always, bound, true, right)]),
        }
    }

    /// `left S[<=bound] right`, or with `Z` if `strict`.
    fn window(&mut self, left: Formula, bound: u64, strict: bool, right: Formula) -> Formula {
        // A state is stamped once, when it ends, and not at every step.
        let is_state =
            !right.map_atoms(|predicate, _| never_if_event(predicate)).is_contradiction();
        let lifetime =
            if is_state { Lifetime::FromPreviousEvent(bound) } else { Lifetime::FromEvent(bound) };
        let reading = if strict { Predicate::Old } else { Predicate::Now };
        let stamped = self.expiring(left.clone(), lifetime, right.clone(), reading);
        match (strict, is_state) {
            (false, false) => stamped,
            (false, true) => Formula::or([right, stamped]),
            (true, false) => Formula::and([left, stamped]),
            (true, true) => {
                Formula::and([left, Formula::or([stamped, self.just_held(&right, bound)])])
            }
        }
    }

    fn just_held(&mut self, formula: &Formula, bound: u64) -> Formula {
        Formula::and([
            self.previous(formula),
            Formula::atom(Predicate::PreviousWithin(bound), Vec::new()),
        ])
    }

    fn expiring(
        &mut self,
        keep: Formula,
        lifetime: Lifetime,
        start: Formula,
        reading: fn(usize) -> Predicate,
    ) -> Formula {
        if start.is(false) {
            return start;
        }
        let source = Formula::unfolded_since(keep, Limit::Within(lifetime.bound()), start);
        let (definition, terms) = self.define(source, Retention::For(lifetime));
        Formula::atom(reading(definition), terms)
    }

    /// The current value of an untimed `Since`.
    pub(super) fn now(&mut self, source: Formula, retention: Retention) -> Formula {
        let (definition, terms) = self.define(source, retention);
        Formula::atom(Predicate::Now(definition), terms)
    }

    /// The definition of a temporal operator over stored operands, and its arguments there.
    fn define(&mut self, source: Formula, retention: Retention) -> (usize, Vec<Term>) {
        let arguments = Term::all(&source.parameters());
        let key = (source.canonical(), retention);
        let lifetime = if let Retention::For(lifetime) = retention { Some(lifetime) } else { None };
        if let Some(&definition) = self.known.get(&key) {
            return (definition, arguments);
        }
        let (source, parameters) = source.with_own_variables(&mut self.variables);
        let mut definition = Definition { lifetime, ..Definition::new(source, parameters) };
        if let Some(Lifetime::FromPreviousEvent(bound)) = lifetime {
            let state = definition.start;
            definition.start =
                Formula::and([self.just_held(&state, bound), !state, definition.keep.clone()]);
        }
        self.known.insert(key, self.definitions.len());
        self.definitions.push(definition);
        (self.definitions.len() - 1, arguments)
    }

    /// The value of `formula` at an event, from the event's values and the state before it.
    /// `None` is an event that the formula does not mention.
    pub(super) fn at(&mut self, formula: &Formula, event: Option<usize>) -> Formula {
        let specialised = formula.map_atoms(|predicate, terms| match predicate {
            Predicate::Now(definition) => {
                let next = self.next(definition, event);
                Some(next.instantiate(&self.definitions[definition].parameters, terms))
            }
            _ => match_event(predicate, terms, event),
        });
        self.within_limit(specialised).simplified()
    }

    /// The value of a definition at an event, over its parameters.
    pub(super) fn next(&mut self, definition: usize, event: Option<usize>) -> Formula {
        if let Some(next) = self.next_values.get(&(definition, event)) {
            return next.clone();
        }
        let Definition { start, keep, .. } = &self.definitions[definition];
        let next = Formula::or([start.clone(), Formula::and([keep.clone(), self.old(definition)])]);
        let next = self.at(&next, event);
        self.next_values.insert((definition, event), next.clone());
        next
    }

    pub(super) fn old(&self, definition: usize) -> Formula {
        Formula::atom(
            Predicate::Old(definition),
            Term::all(&self.definitions[definition].parameters),
        )
    }

    /// The events that a definition has to be planned for, and `None` for all others.
    pub(super) fn steps_of(&self, definition: usize) -> BTreeSet<Option<usize>> {
        let now = Formula::atom(Predicate::Now(definition), Vec::new());
        let reached = self.reach(&now, |predicate| matches!(predicate, Predicate::Now(_)));
        let atoms =
            reached.into_iter().flat_map(|inner| self.bodies(inner)).flat_map(Formula::atoms);
        atoms.map(|(predicate, _)| predicate.event()).chain([None]).collect()
    }

    /// Every definition that `formula` depends on.
    pub(super) fn definitions_of(&self, formula: &Formula) -> BTreeSet<usize> {
        self.reach(formula, |_| true)
    }

    fn bodies(&self, definition: usize) -> [&Formula; 2] {
        [&self.definitions[definition].start, &self.definitions[definition].keep]
    }

    fn reach(&self, formula: &Formula, follows: impl Fn(Predicate) -> bool) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![formula];
        while let Some(formula) = pending.pop() {
            let followed = formula.atoms().map(|(predicate, _)| predicate).filter(|&p| follows(p));
            for definition in followed.filter_map(Predicate::definition) {
                if reached.insert(definition) {
                    pending.extend(self.bodies(definition));
                    pending.extend(&self.definitions[definition].obsolete);
                }
            }
        }
        reached
    }
}
