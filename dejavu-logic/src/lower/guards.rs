//! Finds the guards of each ordering, and moves it out of the temporal operators below them.

use crate::core::Predicate;
use crate::formula::{Kind, Limit, Operator, Variable, Variables};
use dejavu_runtime::Text;
use dejavu_syntax::Diagnostic;
use dejavu_syntax::ast::Span;
use itertools::Itertools;
use std::collections::BTreeSet;
use std::ops::Not;

type Formula = crate::formula::Formula<Predicate>;

/// Each ordering that leaves a temporal operator can double it.
const MOST_ORDERINGS_MOVED: usize = 8;

/// A lowered formula, with what the formulas around it need to know about its orderings.
pub(super) struct Guarded {
    formula: Formula,
    /// The variables that atoms fix whenever the formula is false, and whenever it is true.
    fixed: [BTreeSet<Variable>; 2],
    open: Vec<OpenOrdering>,
    errors: Vec<Diagnostic>,
}

/// An ordering with a variable whose guard has not been met yet.
struct OpenOrdering {
    atom: Formula,
    span: Span,
    unguarded: Vec<(Variable, Text)>,
}

impl Guarded {
    /// An atom that, when true, fixes these variables.
    pub(super) fn atom(formula: Formula, fixed: BTreeSet<Variable>) -> Self {
        Self { formula, fixed: [BTreeSet::new(), fixed], open: Vec::new(), errors: Vec::new() }
    }

    /// What cannot happen fixes every variable.
    pub(super) fn constant(value: bool, scope: &[Variable]) -> Self {
        Self::atom(Formula::constant(false), scope.iter().copied().collect()).signed(!value)
    }

    pub(super) fn ordering(atom: Formula, span: Span, names: &Variables) -> Self {
        let unguarded: Vec<_> = atom.free().iter().map(|&v| (v, names.name(v).into())).collect();
        let open =
            (!unguarded.is_empty()).then(|| OpenOrdering { atom: atom.clone(), span, unguarded });
        Self { open: open.into_iter().collect(), ..Self::atom(atom, BTreeSet::new()) }
    }

    pub(super) fn formula(&self) -> &Formula {
        &self.formula
    }

    pub(super) fn fixes(&self, variable: Variable) -> bool {
        self.fixed[1].contains(&variable)
    }

    pub(super) fn signed(self, sign: bool) -> Self {
        if sign { self } else { !self }
    }

    pub(super) fn and(operands: Vec<Self>) -> Self {
        let formula = Formula::and(operands.iter().map(|operand| operand.formula.clone()));
        let when_false = operands.iter().map(|operand| operand.fixed[0].clone());
        let when_false = when_false.reduce(|all, next| &all & &next).unwrap_or_default();
        let when_true = operands.iter().flat_map(|operand| &operand.fixed[1]).copied().collect();
        let mut and = Self::around(formula, [when_false, when_true], operands);
        // Whether one conjunct is true matters only while the others are.
        and.open.retain_mut(|ordering| {
            ordering.unguarded.retain(|(variable, _)| !and.fixed[1].contains(variable));
            !ordering.unguarded.is_empty()
        });
        and
    }

    pub(super) fn iff(left: Self, right: Self) -> Self {
        let formula = Formula::iff(left.formula.clone(), right.formula.clone());
        Self::around(formula, Default::default(), vec![left, right])
    }

    pub(super) fn exists(variable: Variable, body: Self) -> Self {
        let mut exists = Self { formula: Formula::exists(variable, body.formula), ..body };
        let is_unguarded = |ordering: &mut OpenOrdering| {
            ordering.unguarded.iter().any(|(unguarded, _)| *unguarded == variable)
        };
        exists.errors.extend(exists.open.extract_if(.., is_unguarded).map(|o| o.unguarded_error()));
        exists
    }

    pub(super) fn previous(operand: Self, line: usize) -> Self {
        let formula = Formula::previous(operand.formula.clone(), line);
        let fixed = [BTreeSet::new(), operand.fixed[1].clone()];
        Self::around(formula, fixed, vec![operand]).move_orderings_out()
    }

    pub(super) fn since(left: Self, limit: Limit, right: Self, line: usize) -> Self {
        let formula = Formula::since(left.formula.clone(), limit, right.formula.clone(), line);
        let fixed = [BTreeSet::new(), right.fixed[1].clone()];
        Self::around(formula, fixed, vec![left, right]).move_orderings_out()
    }

    /// The formula of a whole property or rule.
    pub(super) fn finish(self, errors: &mut Vec<Diagnostic>) -> Formula {
        errors.extend(self.errors);
        errors.extend(self.open.iter().map(OpenOrdering::unguarded_error));
        self.formula
    }

    fn around(formula: Formula, fixed: [BTreeSet<Variable>; 2], operands: Vec<Self>) -> Self {
        let mut whole = Self { formula, fixed, open: Vec::new(), errors: Vec::new() };
        for operand in operands {
            whole.open.extend(operand.open);
            whole.errors.extend(operand.errors);
        }
        whole
    }

    /// An ordering does not change with time, so `T(c)` is `c & T(true) | !c & T(false)`.
    fn move_orderings_out(mut self) -> Self {
        let mut moved: Vec<Formula> = Vec::new();
        let mut quantifiers = Vec::new();
        for ordering in std::mem::take(&mut self.open) {
            let is_inside = self.formula.parts().any(|part| *part == ordering.atom);
            if is_inside && !moved.contains(&ordering.atom) {
                let outcome = match moved.len() {
                    MOST_ORDERINGS_MOVED => Err(ordering.too_many_error()),
                    _ => self.free_variables_of(&ordering, &mut quantifiers),
                };
                if let Err(error) = outcome {
                    self.errors.push(error);
                    continue;
                }
                moved.push(ordering.atom.clone());
            }
            self.open.push(ordering);
        }
        let split = moved.into_iter().fold(self.formula, |formula, atom| {
            let [then, otherwise] = [true, false].map(|value| formula.assuming(&atom, value));
            Formula::choice(atom, then, otherwise)
        });
        Self { formula: Formula::exists_all(&quantifiers, split), ..self }
    }

    /// Takes out the quantifiers that bind variables of `ordering`, to stand around the formula.
    fn free_variables_of(
        &mut self,
        ordering: &OpenOrdering,
        quantifiers: &mut Vec<Variable>,
    ) -> Result<(), Diagnostic> {
        for &variable in ordering.atom.free() {
            if !self.formula.mentions(variable) {
                let body = without_quantifier(&self.formula, variable, true);
                self.formula = body.ok_or_else(|| ordering.trapped_error())?;
                quantifiers.push(variable);
            }
        }
        Ok(())
    }
}

/// A body for which `Exists variable . body` (`Forall`, if `sign` is false) means `formula`.
fn without_quantifier(formula: &Formula, variable: Variable, sign: bool) -> Option<Formula> {
    let is_binder = |part: &Formula| matches!(part.kind(), Kind::Exists(v, _) if *v == variable);
    let binds = |operand: &Formula| operand.parts().any(is_binder);
    let inner_sign = match formula.kind() {
        _ if !binds(formula) => return Some(formula.clone()),
        Kind::Exists(bound, body) if *bound == variable => return sign.then(|| body.clone()),
        Kind::Not(_) => !sign,
        // A case split leaves copies of a quantifier, and only alternatives may share one.
        Kind::And(operands) if !sign || operands.iter().filter(|p| binds(p)).count() == 1 => sign,
        Kind::Exists(..) if sign => sign,
        Kind::Temporal(temporal) => match &temporal.operator {
            Operator::Previous(_) => sign,
            Operator::Since(left, ..) if sign && !binds(left) => sign,
            Operator::Since(..) => return None,
        },
        _ => return None,
    };
    let operands = formula.kind().operands().map(|p| without_quantifier(p, variable, inner_sign));
    let mut operands = operands.collect::<Option<Vec<_>>>()?.into_iter();
    Some(formula.map_operands(|original| operands.next().unwrap_or_else(|| original.clone())))
}

impl Not for Guarded {
    type Output = Self;

    fn not(mut self) -> Self {
        self.fixed.reverse();
        Self { formula: !self.formula, ..self }
    }
}

impl OpenOrdering {
    fn names(&self) -> String {
        self.unguarded.iter().map(|(_, name)| format!("`{name}`")).join(" and ")
    }

    fn unguarded_error(&self) -> Diagnostic {
        let (names, first) = (self.names(), &self.unguarded[0].1);
        Diagnostic::error(format!("no event gives {names} a value for this comparison"))
            .label(self.span, "this would have to be decided for infinitely many values")
            .hint(format!(
                "put an event beside it, as in `e({first}) & ...` or `e({first}) -> ...`, or range \
                 over the values seen so far with `exists` or `forall`"
            ))
    }

    fn trapped_error(&self) -> Diagnostic {
        Diagnostic::error("this comparison cannot be moved out of a temporal operator")
            .label(self.span, format!("{} gets its value outside the operator", self.names()))
            .hint(
                "its other variable is quantified inside; move that quantifier out of the \
                 operator, or make it an `Exists` under `@`, `P` or the right side of `S`",
            )
    }

    fn too_many_error(&self) -> Diagnostic {
        Diagnostic::error("too many comparisons under one temporal operator wait for a value")
            .label(self.span, format!("{MOST_ORDERINGS_MOVED} others come before this one"))
            .hint("write the comparisons outside the temporal operator")
    }
}
