//! The meaning of a formula, computed from its definition over the whole trace.

use crate::expand::{Argument, Expansion, Id, Node, Source, Variable};
use crate::guards::is_guarded;
use crate::trace::{Event, Fault};
use crate::values::{Value, Values, parse_number};
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Bound, Comparison, Domain, Formula, Quantifier};
use foldhash::HashMap;
use num_bigint::BigInt;
use std::cell::RefCell;

/// Values for variables, by name. `None` is a value that neither spec nor trace has shown.
pub type Assignment<'a> = [(&'a str, Option<&'a str>)];

/// Times count in these parts of a unit.
const TICKS: i128 = 10i128.pow(18);

/// A spec and a trace. Steps count from 1, as events do, and a rejected event is not a step.
pub struct Oracle<'a> {
    all: Expansion<'a>,
    steps: Vec<Step>,
    faults: Vec<Vec<Fault>>,
    /// With guards, no verdict depends on how an unseen value compares to the others.
    guarded: bool,
    memory: RefCell<Memory>,
}

struct Step {
    event: Option<usize>,
    values: Vec<Value>,
    time: i128,
    /// The spec and the trace so far have shown the values below this.
    shown: Value,
}

#[derive(Default)]
struct Memory {
    values: Values,
    /// Each node and values of its free variables have a row, which has a truth for each step.
    rows: HashMap<Vec<usize>, usize>,
    truths: Vec<Vec<Option<bool>>>,
    /// The step at which each value is first seen for a variable.
    seen: HashMap<Variable, Vec<(usize, Value)>>,
    /// The numbers invented for a count of shown values and the other values in play.
    numbers: HashMap<(Value, Vec<Value>), Vec<Value>>,
}

/// The variables that have values, innermost last.
type Environment = Vec<(Variable, Value)>;

impl<'a> Oracle<'a> {
    pub fn new(spec: &'a Spec, trace: &[Event]) -> Self {
        let mut memory = Memory::default();
        let all = Expansion::new(spec, &mut memory.values);
        let (ordered, guarded) = (all.ordered_sources(), is_guarded(&all));
        let mut oracle =
            Self { all, steps: vec![], faults: vec![], guarded, memory: memory.into() };
        trace.iter().for_each(|event| oracle.admit(event, &ordered));
        oracle
    }

    /// For each event of the trace, every reason to reject it.
    pub fn faults(&self) -> &[Vec<Fault>] {
        &self.faults
    }

    /// Whether the spec has a time bound.
    pub fn needs_times(&self) -> bool {
        self.all.is_timed()
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The positions in the spec of the properties that are false at `step`.
    pub fn violated(&self, step: usize) -> Vec<usize> {
        let is_false = |&property: &usize| !self.truth(self.all.roots[property], step, &mut vec![]);
        (0..self.all.roots.len()).filter(is_false).collect()
    }

    /// Whether `formula`, which may call the rules of `property`, holds at `step`. Each `None` in
    /// the assignment is a different unseen value. An ordering is false of anything but numbers.
    pub fn holds(
        &mut self,
        property: usize,
        formula: &Formula,
        step: usize,
        assignment: &Assignment,
    ) -> bool {
        let values = &mut self.memory.get_mut().values;
        let names = assignment.iter().map(|(name, _)| *name);
        let (variables, id) = self.all.add(property, formula, names, values);
        let mut chosen = Vec::new();
        for (_, text) in assignment {
            chosen.push(match text {
                Some(text) => values.intern(text),
                None => values.invent(None, &chosen),
            });
        }
        self.truth(id, step, &mut variables.into_iter().zip(chosen).collect())
    }

    /// Whether `property` fails at `step` with these values for its outer universal variables, and
    /// some values for those that are left out.
    pub fn is_witness(&self, property: usize, step: usize, bindings: &Assignment) -> bool {
        self.fails_with(self.all.roots[property], step, bindings, &mut vec![])
    }

    fn fails_with(&self, id: Id, step: usize, given: &Assignment, env: &mut Environment) -> bool {
        let Node::Quantified { quantifier: Quantifier::Forall, domain, variable, body } =
            self.all.nodes[id]
        else {
            return given.is_empty() && !self.truth(id, step, env);
        };
        let (mut range, mut rest) = (self.range(id, step, env), given.to_vec());
        if let Some(at) = given.iter().position(|(name, _)| *name == self.all.names[variable]) {
            let text = rest.remove(at).1;
            let value = text.map(|text| self.memory.borrow_mut().values.intern(text));
            match (value, domain) {
                (Some(value), Domain::All) => range = vec![value],
                (Some(value), Domain::Seen) => range.retain(|&seen| seen == value),
                (None, _) => range.retain(|&value| value >= self.steps[step - 1].shown),
            }
        }
        any_value(range, variable, env, |env| self.fails_with(body, step, &rest, env))
    }

    fn admit(&mut self, event: &Event, ordered: &[Source]) {
        let table = &mut self.memory.get_mut().values;
        let heads = &self.all.spec.events;
        let index = heads.iter().position(|head| head.name.text == event.name);
        let values: Vec<_> = event.values.iter().map(|text| table.intern(text)).collect();
        let time = parse_number(&event.time).expect("a time is a number") * BigInt::from(TICKS);
        let time = i128::try_from(time.to_integer()).expect("a time is in range");

        let mut faults = Vec::new();
        let mut ordered_values = ordered.iter().filter_map(|source| source.value(index, &values));
        if index.is_some_and(|index| heads[index].parameters.len() != values.len()) {
            faults.push(Fault::Arity);
        } else if ordered_values.any(|value| table.number(value).is_none()) {
            faults.push(Fault::NotANumber);
        }
        if self.all.is_timed() && self.steps.last().is_some_and(|last| time < last.time) {
            faults.push(Fault::TimeWentBack);
        }
        if faults.is_empty() {
            self.steps.push(Step { event: index, values, time, shown: table.count() });
        }
        self.faults.push(faults);
    }

    fn truth(&self, id: Id, step: usize, env: &mut Environment) -> bool {
        match &self.all.nodes[id] {
            Node::Constant(truth) => *truth,
            Node::Event(event, arguments) => {
                let now = &self.steps[step - 1];
                let values = arguments.iter().map(|&argument| value(argument, env));
                now.event == Some(*event) && values.eq(now.values.iter().copied())
            }
            Node::Compare(left, operator, right) => {
                self.compare(value(*left, env), *operator, value(*right, env))
            }
            Node::Not(body) => !self.truth(*body, step, env),
            Node::And(operands) => operands.iter().all(|&p| self.truth(p, step, env)),
            Node::Or(operands) => operands.iter().any(|&p| self.truth(p, step, env)),
            Node::Iff(p, q) => self.truth(*p, step, env) == self.truth(*q, step, env),
            Node::Previous(body) => step > 1 && self.truth(*body, step - 1, env),
            Node::Rule(property, rule, arguments) => self.remember(id, step, env, |env, _| {
                let rule = &self.all.rules[*property][*rule];
                let values = arguments.iter().map(|&argument| value(argument, env));
                let mut inner = rule.parameters.iter().copied().zip(values).collect();
                self.truth(rule.body, step, &mut inner)
            }),
            Node::Since { left, right, bound, strict } => {
                self.remember(id, step, env, |env, row| {
                    for start in (1..=step).rev() {
                        // Without a bound, the rest of this loop is the answer for that earlier step.
                        if let (None, Some(truth)) =
                            (bound, self.memory.borrow().truths[row][start])
                        {
                            return truth;
                        }
                        let counts = self.meets(*bound, start, step) && !(*strict && start == step);
                        if counts && self.truth(*right, start, env) {
                            return true;
                        }
                        if !self.truth(*left, start, env) {
                            break;
                        }
                    }
                    false
                })
            }
            Node::Quantified { quantifier, variable, body, .. } => {
                let wanted = *quantifier == Quantifier::Exists;
                let search = |env: &mut Environment, _| {
                    let range = self.range(id, step, env);
                    any_value(range, *variable, env, |env| self.truth(*body, step, env) == wanted)
                };
                self.remember(id, step, env, search) == wanted
            }
        }
    }

    fn remember(
        &self,
        id: Id,
        step: usize,
        env: &mut Environment,
        compute: impl FnOnce(&mut Environment, usize) -> bool,
    ) -> bool {
        let key = self.free_values(id, env).chain([id]).collect();
        let (row, known) = {
            let Memory { rows, truths, .. } = &mut *self.memory.borrow_mut();
            let row = *rows.entry(key).or_insert_with(|| {
                truths.push(vec![None; self.steps.len() + 1]);
                truths.len() - 1
            });
            (row, truths[row][step])
        };
        let truth = known.unwrap_or_else(|| compute(env, row));
        self.memory.borrow_mut().truths[row][step] = Some(truth);
        truth
    }

    fn free_values(&self, id: Id, env: &Environment) -> impl Iterator<Item = Value> {
        self.all.free[id].iter().map(|&variable| value(Argument::Variable(variable), env))
    }

    fn meets(&self, bound: Option<Bound>, start: usize, step: usize) -> bool {
        let elapsed = self.steps[step - 1].time - self.steps[start - 1].time;
        match bound {
            None => true,
            Some(Bound::AtMost(limit)) => elapsed <= i128::from(limit) * TICKS,
            Some(Bound::MoreThan(limit)) => elapsed > i128::from(limit) * TICKS,
        }
    }

    fn compare(&self, left: Value, operator: Comparison, right: Value) -> bool {
        let values = &self.memory.borrow().values;
        match (operator, values.number(left), values.number(right)) {
            (Comparison::Equal, ..) => left == right,
            (Comparison::NotEqual, ..) => left != right,
            (_, None, _) | (_, _, None) => false,
            (Comparison::Less, left, right) => left < right,
            (Comparison::LessOrEqual, left, right) => left <= right,
            (Comparison::GreaterOrEqual, left, right) => left >= right,
            (Comparison::Greater, left, right) => left > right,
        }
    }

    /// The values that the quantifier `id` has to try.
    fn range(&self, id: Id, step: usize, env: &Environment) -> Vec<Value> {
        if let Node::Quantified { domain: Domain::Seen, variable, .. } = self.all.nodes[id] {
            return self.seen(variable, step);
        }
        // The body tells other values apart only by how they compare to these.
        let shown = self.steps[step - 1].shown;
        let in_play = self.free_values(id, env).chain(self.all.constants.iter().copied());
        let others: Vec<_> = in_play.filter(|&value| value >= shown).collect();
        let mut range: Vec<_> = (0..shown).chain(others.iter().copied()).collect();
        let Memory { values, numbers, .. } = &mut *self.memory.borrow_mut();
        range.push(values.invent(None, &others));
        if !self.guarded {
            let key = (shown, others);
            let invented = numbers.entry(key).or_insert_with(|| values.invent_numbers(&range));
            range.extend(invented.iter());
        }
        range
    }

    fn seen(&self, variable: Variable, step: usize) -> Vec<Value> {
        let seen = &mut self.memory.borrow_mut().seen;
        let sightings = seen.entry(variable).or_insert_with(|| self.sightings(variable));
        sightings.iter().filter(|(first, _)| *first <= step).map(|(_, value)| *value).collect()
    }

    fn sightings(&self, variable: Variable) -> Vec<(usize, Value)> {
        let (sources, mut sightings) = (self.all.sources(variable), Vec::new());
        for (number, step) in (1..).zip(&self.steps) {
            for value in sources.iter().filter_map(|source| source.value(step.event, &step.values))
            {
                if sightings.iter().all(|&(_, earlier)| earlier != value) {
                    sightings.push((number, value));
                }
            }
        }
        sightings
    }
}

fn value(argument: Argument, env: &Environment) -> Value {
    match argument {
        Argument::Constant(value) => value,
        Argument::Variable(wanted) => {
            env.iter().find(|(variable, _)| *variable == wanted).expect("the variable is bound").1
        }
    }
}

fn any_value(
    range: Vec<Value>,
    variable: Variable,
    env: &mut Environment,
    test: impl Fn(&mut Environment) -> bool,
) -> bool {
    range.into_iter().any(|value| {
        env.push((variable, value));
        let passed = test(env);
        env.pop();
        passed
    })
}
