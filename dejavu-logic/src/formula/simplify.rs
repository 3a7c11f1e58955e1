//! Rewrites that keep a formula's meaning and make it cheaper to store or evaluate.

use super::atom::Atom;
use super::node::{Formula, Kind, Limit, Operator, Temporal};
use super::term::{Term, Variable};
use foldhash::HashMap;
use itertools::Itertools;

/// Moving an equality out of a temporal operator can double the operator.
const MOST_EQUALITIES_MOVED: usize = 3;

impl<A: Atom> Formula<A> {
    /// An equivalent formula in which quantifiers stand as far inwards as they go, and no conjunct
    /// repeats what another settles.
    pub fn simplified(&self) -> Self {
        if self.is_simplified().get() {
            return self.clone();
        }
        let formula = self.map_operands(Self::simplified);
        let rewritten = match formula.kind() {
            Kind::And(conjuncts) => use_equality(conjuncts).or_else(|| use_facts(conjuncts)),
            Kind::Exists(variable, body) => push_inwards(*variable, body),
            Kind::Temporal(temporal) => {
                simplify_since(temporal).or_else(|| move_equality_out(&formula))
            }
            Kind::True | Kind::Atom(..) | Kind::Not(_) | Kind::Iff(..) => None,
        };
        let result = rewritten.map_or(formula, |rewritten| rewritten.simplified());
        result.is_simplified().set(true);
        result
    }

    /// Whether this formula, once true, stays true.
    fn is_permanent(&self) -> bool {
        match self.kind() {
            Kind::Atom(predicate, _) => predicate.is_comparison(),
            Kind::And(_) | Kind::Exists(..) => self.kind().operands().all(Self::is_permanent),
            Kind::Not(operand) => {
                matches!(operand.kind(), Kind::And(_))
                    && self.disjuncts().iter().all(Self::is_permanent)
            }
            Kind::Temporal(temporal) => match &temporal.operator {
                Operator::Previous(operand) => operand.is_permanent(),
                Operator::Since(left, limit, _) => {
                    left.is(true) && matches!(limit, Limit::None | Limit::Beyond(_))
                }
            },
            Kind::True | Kind::Iff(..) => false,
        }
    }
}

/// `x = t & p(x)` becomes `x = t & p(t)`.
fn use_equality<A: Atom>(conjuncts: &[Formula<A>]) -> Option<Formula<A>> {
    conjuncts.iter().enumerate().find_map(|(at, equality)| {
        let [later, sooner] = equality.as_equality()?;
        let pair = [(later.clone(), sooner.clone())];
        let substitute = |(other, conjunct): (usize, &Formula<A>)| match other == at {
            true => conjunct.clone(),
            false => conjunct.substitute(&pair),
        };
        let substituted: Vec<_> = conjuncts.iter().enumerate().map(substitute).collect();
        (substituted != conjuncts).then(|| Formula::and(substituted))
    })
}

/// `p & q(p)` becomes `p & q(true)`.
fn use_facts<A: Atom>(conjuncts: &[Formula<A>]) -> Option<Formula<A>> {
    let mut facts = HashMap::default();
    for (at, (fact, sign)) in conjuncts.iter().map(Formula::literal).enumerate() {
        facts.entry(fact).or_insert((at, sign));
    }
    let informed = conjuncts.iter().enumerate().map(|(at, conjunct)| {
        conjunct.rewrite(&mut |part| match facts.get(part) {
            Some(&(source, sign)) if source != at => Some(Formula::constant(sign)),
            _ => part.is_temporal().then(|| part.clone()),
        })
    });
    let informed: Vec<_> = informed.collect();
    (informed != conjuncts).then(|| Formula::and(informed))
}

/// `Exists variable . body`, if the quantifier can move or go.
fn push_inwards<A: Atom>(variable: Variable, body: &Formula<A>) -> Option<Formula<A>> {
    let exists = |body: &Formula<A>| Formula::exists(variable, body.clone());
    if let Some(term) = body.conjuncts().iter().find_map(|conjunct| conjunct.pins(variable)) {
        return Some(body.pinned(variable, term));
    }
    match body.kind() {
        Kind::Not(equality) if equality.pins(variable).is_some() => Some(Formula::constant(true)),
        Kind::Not(operand) if matches!(operand.kind(), Kind::And(_)) => {
            Some(Formula::or(body.disjuncts().iter().map(exists)))
        }
        Kind::And(conjuncts) => {
            let (inside, mut outside): (Vec<_>, Vec<_>) =
                conjuncts.iter().cloned().partition(|conjunct| conjunct.mentions(variable));
            (!outside.is_empty()).then(|| {
                outside.push(exists(&Formula::and(inside)));
                Formula::and(outside)
            })
        }
        Kind::Exists(inner, body) => Some(Formula::exists(*inner, push_inwards(variable, body)?)),
        Kind::Temporal(temporal) => {
            let operator = match &temporal.operator {
                Operator::Previous(operand) => Operator::Previous(exists(operand)),
                Operator::Since(left, _, _) if left.mentions(variable) => return None,
                Operator::Since(left, limit, right) => {
                    Operator::Since(left.clone(), *limit, exists(right))
                }
            };
            Some(temporal.with(operator).folded())
        }
        Kind::True | Kind::Atom(..) | Kind::Not(_) | Kind::Iff(..) => None,
    }
}

fn simplify_since<A: Atom>(temporal: &Temporal<A>) -> Option<Formula<A>> {
    let &Operator::Since(ref left, limit, ref right) = &temporal.operator else { return None };
    let since = |limit, right| temporal.with(Operator::Since(left.clone(), limit, right)).folded();
    if matches!(limit, Limit::None | Limit::Within(_)) && right.is_permanent() {
        return Some(right.clone());
    }
    // Of the events in `P[<=d] (e & P a(x))`, the last is best, so no row need be renewed for each `x`.
    let passing =
        Formula::and(right.conjuncts().iter().filter(|part| !part.is_permanent()).cloned());
    if matches!(limit, Limit::Within(_))
        && left.is(true)
        && !passing.has(A::is_ordering)
        && passing.free() != right.free()
    {
        return Some(Formula::and([since(limit, passing), since(Limit::None, right.clone())]));
    }
    // `P (a(x) | b(y))` is an infinite relation, while `P a(x)` and `P b(y)` are finite.
    let disjuncts = right.disjuncts();
    let is_cheap_to_repeat = !left.parts().any(Formula::is_temporal);
    (is_cheap_to_repeat && !disjuncts.iter().map(Formula::free).all_equal())
        .then(|| Formula::or(disjuncts.into_iter().map(|right| since(limit, right))))
}

/// An equality of two variables would make a stored relation infinite, but it never changes.
fn move_equality_out<A: Atom>(temporal: &Formula<A>) -> Option<Formula<A>> {
    let is_free = |term: &Term| term.variable().is_some_and(|variable| temporal.mentions(variable));
    let equalities = temporal.parts().filter_map(Formula::as_equality);
    let equalities: Vec<_> =
        equalities.filter(|terms| terms.iter().all(is_free)).unique().collect();
    let [a, b] =
        (*equalities.first().filter(|_| equalities.len() <= MOST_EQUALITIES_MOVED)?).clone();
    let equality = Formula::equal(a, b);
    let [then, otherwise] = [true, false].map(|value| temporal.assuming(&equality, value));
    Some(Formula::choice(equality, then, otherwise))
}
