//! Every claim about a random spec is true by the naive evaluator, and follows from its children.
//!
//! `DEJAVU_CASES` sets the number of cases and `DEJAVU_SEED` the seed of the first one.

use crate::entailment::{Entailment, assignment, equation, formula, known, syntax, value};
use dejavu_driver::TraceOptions;
use dejavu_explain::{Basis, DEFAULT_DEPTH, Explanation, Node, Value};
use dejavu_oracle::{Case, Event, Oracle, generate};
use dejavu_runtime::Time;
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Domain, FormulaKind, Name, Quantifier};
use itertools::Itertools;
use std::{env, fs, io};

const LONGEST_TRACE: usize = 40;

#[test]
fn claims_are_true_and_children_imply_their_parent() {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (setting("DEJAVU_SEED", 0), setting("DEJAVU_CASES", 300));
    let bases = (first..first + count).flat_map(check).counts_by(|basis| format!("{basis:?}"));
    println!("{bases:?}");
    assert!(bases["Children"] as u64 > count);
}

/// Returns the basis of each node.
fn check(seed: u64) -> Vec<Basis> {
    let mut case = generate::case(seed);
    case.trace.truncate(LONGEST_TRACE);
    let spec = crate::parse(&case.spec);
    if dejavu_planner::compile(&spec).is_err() {
        return Vec::new();
    }
    let faults = Oracle::new(&spec, &case.trace).faults().to_vec();
    let mut faults = faults.iter();
    case.trace.retain(|_| faults.next().unwrap().is_empty());
    let (mut oracle, mut bases) = (Oracle::new(&spec, &case.trace), Vec::new());
    let times = case.trace.iter().map(|event| event.time.parse().unwrap()).collect_vec();
    for (property, explanation) in explanations(&spec, &case, &oracle, seed) {
        let Explanation { holds, event, tree, .. } = &explanation;
        let context = format!("seed {seed}\n{case}\n{explanation}");
        assert_eq!(
            *holds,
            !oracle.violated(event.number as usize).contains(&property),
            "{context}"
        );
        let (trace, oracle, times) = (&case.trace[..], &mut oracle, &times[..]);
        let mut checker = Checker { spec: &spec, property, oracle, trace, times, context };
        checker.root(tree, *holds, event.number);
        checker.node(tree, &[]);
        bases.extend(crate::nodes(tree).iter().map(|node| node.basis));
    }
    bases
}

/// For each property, the last event that violates it and the last that does not,
/// by one of the two ways to a verdict.
fn explanations(spec: &Spec, case: &Case, oracle: &Oracle, seed: u64) -> Vec<(usize, Explanation)> {
    let steps = || (1..=oracle.step_count()).rev();
    let questions = (0..spec.properties.len()).flat_map(|property| {
        let last = |it| steps().find(|&step| oracle.violated(step).contains(&property) == it);
        [true, false].map(last).into_iter().flatten().map(move |step| (property, step as u64))
    });
    let (questions, file) = (questions.collect_vec(), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, case.trace.iter().map(|event| format!("{event}\n")).join("")).unwrap();
    let options =
        TraceOptions { timed: true, allow_clock_reset: true, ..TraceOptions::new([file.path()]) };
    let explained = if seed.is_multiple_of(2) {
        dejavu_explain::explain(spec, &options, &questions)
    } else {
        let plan = dejavu_explain::plan_for(spec, |_| false).unwrap();
        dejavu_explain::record(plan, &options, io::sink(), |_, _| false).and_then(|(mut all, _)| {
            dejavu_explain::judge_and_explain(spec, &mut all, &questions, DEFAULT_DEPTH)
        })
    };
    let explained = explained.unwrap_or_else(|error| panic!("seed {seed}\n{case}\n{error}"));
    questions.iter().map(|(property, _)| *property).zip_eq(explained).collect()
}

struct Checker<'a, 's> {
    spec: &'s Spec,
    property: usize,
    oracle: &'a mut Oracle<'s>,
    trace: &'a [Event],
    times: &'a [Time],
    context: String,
}

impl Checker<'_, '_> {
    fn root(&self, root: &Node, mut holds: bool, event: u64) {
        let mut formula = &self.spec.properties[self.property].formula;
        while let FormulaKind::Not(operand) = &formula.kind {
            (formula, holds) = (operand, !holds);
        }
        let claim = (&root.formula, root.holds, root.to);
        assert_eq!(claim, (&formula.to_string(), holds, event), "{}", self.context);
    }

    fn node(&mut self, node: &Node, above: &[&Node]) {
        let context = format!("{}\nat: {}", self.context, node.text);
        assert!(self.is_true(node), "a false claim: {context}");
        for cited in &node.events {
            let event = &self.trace[cited.number as usize - 1];
            assert_eq!((&cited.name, cited.line), (&event.name, cited.number), "{context}");
            assert_eq!(cited.time.as_ref(), Some(&event.time), "{context}");
        }
        let is_single =
            node.from == node.to && node.bindings.iter().all(|b| b.value != Value::Every);
        match node.basis {
            Basis::Fact if self.is_atom(node) => {}
            Basis::Children | Basis::Fact => {
                let Self { spec, property, times, .. } = *self;
                let gap = Entailment { spec, property, oracle: self.oracle, times, node }.gap();
                assert_eq!(gap, None, "not implied: {context}");
            }
            Basis::Induction => assert!(above.iter().any(|it| includes(it, node)), "{context}"),
            Basis::Summary => assert!(!is_single, "no reason: {context}"),
            Basis::Limit => {}
        }
        node.children.iter().for_each(|child| self.node(child, &[above, &[node]].concat()));
    }

    fn is_atom(&self, node: &Node) -> bool {
        let formula = node.syntax.as_ref().unwrap();
        formula.event().is_some() || (formula.target().is_none() && formula.operands().is_empty())
    }

    fn is_true(&mut self, node: &Node) -> bool {
        let exceptions = node.except.iter().map(|all| {
            let all = known(all).into_iter().map(|(variable, text)| equation(&variable, text));
            formula(FormulaKind::And(all.collect()))
        });
        let truth = formula(FormulaKind::Constant(node.holds));
        let claim = formula(FormulaKind::Iff(syntax(node).into(), truth.into()));
        let mut claim = formula(FormulaKind::Or(exceptions.chain([claim]).collect()));
        for open in node.bindings.iter().filter(|binding| binding.value == Value::Every) {
            let (quantifier, domain) = (Quantifier::Forall, Domain::All);
            let variable = Name { text: open.variable.clone(), span: claim.span };
            let body = claim.into();
            claim = formula(FormulaKind::Quantified { quantifier, domain, variable, body });
        }
        let values = known(&node.bindings);
        let holds = |step| self.oracle.holds(self.property, &claim, step, &assignment(&values));
        node.from <= node.to && (node.from as usize..=node.to as usize).all(holds)
    }
}

/// Whether `above` claims the same of the same call, also at a later event.
fn includes(above: &Node, below: &Node) -> bool {
    let call = |node: &Node| {
        let FormulaKind::Call { callee: name, arguments } = &syntax(node).kind else { return None };
        let values = arguments.iter().map(|term| value(term, &known(&node.bindings)));
        Some((name.text.clone(), values.collect::<Option<Vec<_>>>()?, node.holds))
    };
    call(below).is_some()
        && call(above) == call(below)
        && above.from <= below.from
        && below.to < above.to
}
