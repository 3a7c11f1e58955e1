//! Looks for signs that a spec does not say what its author meant.

mod mutants;

use crate::machine::{Machine, Signal};
use crate::search::Query;
use crate::{Budget, Decided, Subject, Trace, Undecided};
use dejavu_syntax::ast::Span;
use itertools::Itertools;

/// One question may take this fraction of the time that is left.
const SHARES: usize = 3;

#[derive(Default)]
pub struct Lint {
    pub findings: Vec<Finding>,
    /// What may be so, but was not settled within the budget.
    pub undecided: Vec<(Finding, Undecided)>,
    /// Whether the time ran out before every question was asked.
    pub is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    /// A property's name, or a subformula.
    pub span: Span,
    pub flaw: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NeverFails,
    FailsAtOnce,
    /// It holds wherever that property has held so far.
    ImpliedBy(usize),
    /// With this constant in its place, no verdict changes.
    SameAs(bool),
}

/// Shortest traces of at least one event, where there are any.
pub struct Examples {
    pub passing: Decided<Option<Trace>>,
    pub failing: Decided<Option<Trace>>,
}

/// Machines over ever more values. Each flaw is the absence of some trace, and a trace that exists
/// mostly needs few values, where it is far cheaper to find.
struct Ladder<'a> {
    subjects: Vec<&'a Subject>,
    rungs: Vec<(usize, Option<Machine<'a>>)>,
}

struct Linter<'a> {
    subject: &'a Subject,
    values: usize,
    budget: &'a Budget,
    lint: Lint,
}

pub fn lint(subject: &Subject, values: usize, budget: &Budget) -> Lint {
    let mut linter = Linter { subject, values, budget, lint: Lint::default() };
    let mut ladder = Ladder::new(&[subject], values);
    // Nothing more is said of a property that is trivial, since everything would be.
    let properties = 0..subject.spec.properties.len();
    let lively = properties.filter(|&at| !linter.is_trivial(&mut ladder, at)).collect_vec();
    linter.subformulas(&lively);
    for pair in lively.iter().copied().permutations(2) {
        let (implied, by) = (pair[0], pair[1]);
        linter.ask(linter.about(implied, Flaw::ImpliedBy(by)), &mut ladder, |machine, budget| {
            Ok(Query::assuming(machine.holds(0, by, budget)?, !machine.holds(0, implied, budget)?))
        });
        if linter.lint.is_cut_short {
            break;
        }
    }
    linter.lint.findings.sort_by_key(|finding| finding.span);
    linter.lint
}

/// Examples for each property.
pub fn examples(subject: &Subject, values: usize, budget: &Budget) -> Vec<Examples> {
    let mut machine = Machine::open(&[subject], values, budget);
    let mut find = |property, passes: bool| {
        let budget = budget.share(SHARES);
        let machine = machine.as_mut().map_err(|undecided| *undecided)?;
        let holds = machine.holds(0, property, &budget)?;
        let query = if passes { Query::assuming(holds, holds) } else { Query::reach(!holds) };
        Ok(machine.shortest(query, &budget)?.map(|witness| witness.trace))
    };
    let both = |at| Examples { passing: find(at, true), failing: find(at, false) };
    (0..subject.spec.properties.len()).map(both).collect()
}

impl Linter<'_> {
    fn is_trivial(&mut self, ladder: &mut Ladder, property: usize) -> bool {
        self.ask(self.about(property, Flaw::NeverFails), ladder, |machine, budget| {
            Ok(Query::reach(!machine.holds(0, property, budget)?))
        }) || self.ask(self.about(property, Flaw::FailsAtOnce), ladder, |machine, budget| {
            Ok(Query::assuming(machine.holds(0, property, budget)?, Signal::TRUE))
        })
    }

    fn about(&self, property: usize, flaw: Flaw) -> Finding {
        Finding { span: self.subject.spec.properties[property].name.span, flaw }
    }

    /// Records the finding, and returns true, if no trace answers the query that would refute it.
    fn ask(
        &mut self,
        finding: Finding,
        ladder: &mut Ladder,
        query: impl Fn(&mut Machine, &Budget) -> Decided<Query>,
    ) -> bool {
        if self.is_out_of_time() {
            return false;
        }
        let exists = ladder.exists(query, &self.budget.share(SHARES));
        match exists {
            Ok(true) => {}
            Ok(false) => self.lint.findings.push(finding),
            Err(undecided) => self.lint.undecided.push((finding, undecided)),
        }
        exists == Ok(false)
    }

    fn is_out_of_time(&mut self) -> bool {
        self.lint.is_cut_short |= self.budget.check(0).is_err();
        self.lint.is_cut_short
    }
}

impl<'a> Ladder<'a> {
    fn new(subjects: &[&'a Subject], values: usize) -> Self {
        let counts = [1, 2, 3].into_iter().filter(|&count| count < values).chain([values]);
        Self { subjects: subjects.to_vec(), rungs: counts.map(|count| (count, None)).collect() }
    }

    fn exists(
        &mut self,
        query: impl Fn(&mut Machine, &Budget) -> Decided<Query>,
        budget: &Budget,
    ) -> Decided<bool> {
        let mut answer = Ok(false);
        for (values, machine) in &mut self.rungs {
            let machine = match machine {
                Some(machine) => machine,
                None => machine.insert(Machine::open(&self.subjects, *values, budget)?),
            };
            let query = query(machine, budget)?;
            answer = machine.exists(query, budget);
            if answer == Ok(true) {
                break;
            }
        }
        answer
    }
}
