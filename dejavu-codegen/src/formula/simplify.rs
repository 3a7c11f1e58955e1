//! Rewrites that keep a formula's meaning and make it cheaper to store or evaluate.

use super::{Formula, Kind, Limit, Predicate, Term, Variable};
use foldhash::HashMap;
use itertools::Itertools;

/// Moving an equality out of a temporal operator can double the operator.
const MOST_EQUALITIES_MOVED: usize = 3;

impl Formula {
    /// An equivalent formula in which quantifiers stand as far inwards as they go, and no conjunct
    /// repeats what another settles.
    pub fn simplified(&self) -> Self {
        if self.0.is_simplified.get() {
            return self.clone();
        }
        let formula = self.map_operands(Self::simplified);
        let rewritten = match formula.kind() {
            Kind::And(conjuncts) => use_equality(conjuncts).or_else(|| use_facts(conjuncts)),
            Kind::Exists(variable, body) => push_inwards(*variable, body),
            Kind::Previous(_) => move_equality_out(&formula),
            Kind::Since(left, limit, right) => {
                simplify_since(left, *limit, right).or_else(|| move_equality_out(&formula))
            }
            _ => None,
        };
        let result = rewritten.map_or(formula, |rewritten| rewritten.simplified());
        result.0.is_simplified.set(true);
        result
    }

    /// Whether this formula, once true, stays true.
    fn is_permanent(&self) -> bool {
        match (self.kind(), self.disjuncts().as_slice()) {
            (Kind::Since(left, Limit::None | Limit::Beyond(_), _), _) => left.is(true),
            (Kind::Atom(predicate, _), _) => predicate.is_comparison(),
            (Kind::And(_) | Kind::Exists(..) | Kind::Previous(_), _) => {
                self.kind().operands().all(Self::is_permanent)
            }
            (_, disjuncts @ [_, _, ..]) => disjuncts.iter().all(Self::is_permanent),
            _ => false,
        }
    }
}

/// `x = t & p(x)` becomes `x = t & p(t)`.
fn use_equality(conjuncts: &[Formula]) -> Option<Formula> {
    conjuncts.iter().enumerate().find_map(|(at, equality)| {
        let (Predicate::Equal, [later, sooner]) = equality.as_atom()? else { return None };
        let pair = [(later.clone(), sooner.clone())];
        let substitute = |(other, conjunct): (usize, &Formula)| match other == at {
            true => conjunct.clone(),
            false => conjunct.substitute(&pair),
        };
        let substituted: Vec<_> = conjuncts.iter().enumerate().map(substitute).collect();
        (substituted != conjuncts).then(|| Formula::and(substituted))
    })
}

/// `p & q(p)` becomes `p & q(true)`.
fn use_facts(conjuncts: &[Formula]) -> Option<Formula> {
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
fn push_inwards(variable: Variable, body: &Formula) -> Option<Formula> {
    let exists = |body: &Formula| Formula::exists(variable, body.clone());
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
        Kind::Previous(operand) => Some(Formula::previous(exists(operand))),
        Kind::Since(left, limit, right) if !left.mentions(variable) => {
            Some(Formula::since(left.clone(), *limit, exists(right)))
        }
        _ => None,
    }
}

fn simplify_since(left: &Formula, limit: Limit, right: &Formula) -> Option<Formula> {
    if matches!(limit, Limit::None | Limit::Within(_)) && right.is_permanent() {
        return Some(right.clone());
    }
    // Of the events in `P[<=d] (e & P a(x))`, the last is best, so no row need be renewed for each `x`.
    let passing =
        Formula::and(right.conjuncts().iter().filter(|part| !part.is_permanent()).cloned());
    if matches!(limit, Limit::Within(_))
        && left.is(true)
        && !passing.has(Predicate::is_ordering)
        && passing.free() != right.free()
    {
        let ever = Formula::since(left.clone(), Limit::None, right.clone());
        return Some(Formula::and([Formula::since(left.clone(), limit, passing), ever]));
    }
    // `P (a(x) | b(y))` is an infinite relation, while `P a(x)` and `P b(y)` are finite.
    let disjuncts = right.disjuncts();
    let since = |right| Formula::since(left.clone(), limit, right);
    let is_cheap_to_repeat = !left.parts().any(Formula::is_temporal);
    (is_cheap_to_repeat && !disjuncts.iter().map(Formula::free).all_equal())
        .then(|| Formula::or(disjuncts.into_iter().map(since)))
}

/// An equality of two variables would make a stored relation infinite, but it never changes.
fn move_equality_out(temporal: &Formula) -> Option<Formula> {
    let is_free = |term: &Term| term.variable().is_some_and(|variable| temporal.mentions(variable));
    let equalities = temporal.atoms().filter_map(|atom| match atom {
        (Predicate::Equal, [a, b]) if is_free(a) && is_free(b) => Some((a.clone(), b.clone())),
        _ => None,
    });
    let equalities: Vec<_> = equalities.unique().collect();
    let (a, b) = equalities.first().filter(|_| equalities.len() <= MOST_EQUALITIES_MOVED)?.clone();
    let equality = Formula::equal(a, b);
    let [then, otherwise] = [true, false].map(|value| temporal.assuming(&equality, value));
    Some(Formula::choice(equality, then, otherwise))
}
