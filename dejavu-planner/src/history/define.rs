//! Replaces temporal operators and rule calls by definitions.

use super::definitions::{Defined, Definition, DefinitionId, Formula, History};
use super::events::{EventKind, is_momentary, without_other_events};
use super::keys::{self, Retention};
use dejavu_logic::{Atom, Core, Kind, Leaf, Limit, Operator, Predicate, Temporal, Term, Variables};
use dejavu_runtime::{Lifetime, Text};
use foldhash::HashMap;

type CoreFormula = dejavu_logic::Formula<Predicate>;

/// While it is planned, a formula may have this many parts, and `GROWTH` for each in the spec.
const BASE_SIZE: usize = 20_000;
const GROWTH: usize = 4;

/// The stack that the body of one rule may need.
const RULE_STACK: usize = 1 << 20;

pub(super) struct Definer<'a> {
    core: &'a Core,
    pub(super) history: History,
    pub(super) variables: Variables,
    uses_stamps: bool,
    rules: HashMap<usize, DefinitionId>,
    macro_names: HashMap<CoreFormula, Text>,
    /// By canonical source, so that equal subformulas share a definition.
    known: HashMap<(Formula, Retention), DefinitionId>,
    /// The line of the operator that is being defined.
    line: usize,
}

impl<'a> Definer<'a> {
    pub(super) fn new(core: &'a Core, uses_stamps: bool) -> Self {
        let named = |(formula, name): &(CoreFormula, Text)| {
            (formula.simplified().canonical(), name.clone())
        };
        Self {
            core,
            history: History::new(BASE_SIZE + GROWTH * core.size),
            variables: core.variables.clone(),
            uses_stamps,
            rules: HashMap::default(),
            macro_names: core.macro_names.iter().map(named).collect(),
            known: HashMap::default(),
            line: 0,
        }
    }

    pub(super) fn formula(&mut self, core: &CoreFormula) -> Formula {
        let core = self.history.within_limit(core.clone()).simplified();
        let defined = core.translate(&mut |leaf| match leaf {
            Leaf::Temporal(temporal) => self.temporal(temporal),
            Leaf::Atom(predicate, terms) => {
                let predicate = match predicate {
                    Predicate::Compare(comparison) => Defined::Compare(comparison),
                    Predicate::Event(event) => Defined::Event(event),
                    Predicate::Rule(rule) => Defined::Now(self.rule(rule)),
                };
                Formula::atom(predicate, terms.to_vec())
            }
        });
        self.history.within_limit(defined).simplified()
    }

    fn temporal(&mut self, temporal: &Temporal<Predicate>) -> Formula {
        match &temporal.operator {
            Operator::Previous(operand) => {
                let operand = self.formula(operand);
                self.line = temporal.line;
                self.previous(&operand)
            }
            Operator::Since(left, limit, right) => {
                let (left, right) = (self.formula(left), self.formula(right));
                self.line = temporal.line;
                let defined = self.since(left, *limit, right);
                if let Some((Defined::Now(definition), _)) = defined.as_atom()
                    && let Some(name) =
                        self.macro_names.get(&temporal.clone().unfolded().canonical())
                {
                    self.history.definitions[definition.0].name.get_or_insert_with(|| name.clone());
                }
                defined
            }
        }
    }

    fn rule(&mut self, position: usize) -> DefinitionId {
        if let Some(&definition) = self.rules.get(&position) {
            return definition;
        }
        let rule = &self.core.rules[position];
        let define = |body| Definition {
            name: Some(rule.name.clone()),
            is_rule: true,
            ..Definition::new(body, rule.parameters.clone(), keys::of_rule(rule), rule.line)
        };
        // The body calls the rule, so the rule needs its number first.
        let definition = self.add(define(Formula::constant(false)));
        self.rules.insert(position, definition);
        // Rules may call one another in a chain of any length.
        let body = stacker::maybe_grow(RULE_STACK, 8 * RULE_STACK, || self.formula(&rule.body));
        self.history.definitions[definition.0] = define(body);
        definition
    }

    /// `@ formula`. What is stored anyway is just read before it is written.
    fn previous(&mut self, formula: &Formula) -> Formula {
        let has_previous = Formula::atom(Defined::HasPrevious, Vec::new());
        let is_momentary = is_momentary(formula);
        match formula.kind() {
            _ if !formula.has(|predicate| !predicate.is_comparison()) => {
                Formula::and([has_previous, formula.clone()])
            }
            &Kind::Atom(Defined::Now(definition), ref terms) => {
                let expired =
                    self.history[definition].lifetime.map(|_| Defined::Expired(definition));
                let readings = [Defined::Old(definition)].into_iter().chain(expired);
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
                    Kind::Atom(Defined::Old(inner), _) => self.history[*inner].is_transient,
                    _ => is_momentary || matches!(kind, Kind::Atom(Defined::Expired(_), _)),
                };
                let source = Formula::previous(formula.clone(), self.line);
                let (definition, terms) = self.define(source, Retention::WhileTrue);
                self.history.definitions[definition.0].is_transient = is_transient;
                Formula::atom(Defined::Old(definition), terms)
            }
        }
    }

    fn since(&mut self, left: Formula, limit: Limit, right: Formula) -> Formula {
        let whole = Formula::since(left.clone(), limit, right.clone(), self.line);
        if !whole.is_temporal() {
            return whole;
        }
        let (Limit::Within(bound) | Limit::StrictlyWithin(bound) | Limit::Beyond(bound)) = limit
        else {
            let stamped = self.uses_stamps.then(|| self.by_stamps(&left, &right)).flatten();
            return stamped.unwrap_or_else(|| self.untimed(left, right, Retention::WhileTrue));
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
                    self.expiring(always, Lifetime::FromEvent(bound), begins, Defined::Now);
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
        let is_state = !without_other_events(&right, EventKind::Other).is_contradiction();
        let lifetime =
            if is_state { Lifetime::FromPreviousEvent(bound) } else { Lifetime::FromEvent(bound) };
        let reading = if strict { Defined::Old } else { Defined::Now };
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
            Formula::atom(Defined::PreviousWithin(bound), Vec::new()),
        ])
    }

    fn expiring(
        &mut self,
        keep: Formula,
        lifetime: Lifetime,
        start: Formula,
        reading: fn(DefinitionId) -> Defined,
    ) -> Formula {
        if start.is(false) {
            return start;
        }
        let operator = Operator::Since(keep, Limit::Within(lifetime.bound()), start);
        let source = Temporal { operator, line: self.line, stage: () }.unfolded();
        let (definition, terms) = self.define(source, Retention::For(lifetime));
        Formula::atom(reading(definition), terms)
    }

    /// The current value of `keep S start`.
    pub(super) fn untimed(
        &mut self,
        keep: Formula,
        start: Formula,
        retention: Retention,
    ) -> Formula {
        let source = Formula::since(keep, Limit::None, start, self.line);
        let (definition, terms) = self.define(source, retention);
        Formula::atom(Defined::Now(definition), terms)
    }

    /// The definition of a temporal operator over defined operands, and its arguments there.
    fn define(&mut self, source: Formula, retention: Retention) -> (DefinitionId, Vec<Term>) {
        let (arguments, canonical) = (Term::all(&source.parameters()), source.canonical());
        if let Some(&definition) = self.known.get(&(canonical.clone(), retention)) {
            return (definition, arguments);
        }
        let key = keys::of_operator(&canonical, retention, &self.history, &self.core.signature);
        let (source, parameters) = source.with_own_variables(&mut self.variables);
        let lifetime = if let Retention::For(lifetime) = retention { Some(lifetime) } else { None };
        let mut definition =
            Definition { lifetime, ..Definition::new(source, parameters, key, self.line) };
        if let Some(Lifetime::FromPreviousEvent(bound)) = lifetime {
            let state = definition.start;
            definition.start =
                Formula::and([self.just_held(&state, bound), !state, definition.keep.clone()]);
        }
        let definition = self.add(definition);
        self.known.insert((canonical, retention), definition);
        (definition, arguments)
    }

    fn add(&mut self, definition: Definition) -> DefinitionId {
        self.history.definitions.push(definition);
        DefinitionId(self.history.definitions.len() - 1)
    }
}
