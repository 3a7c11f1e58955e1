//! Resolved formulas, and the ways to read and build them.

use crate::ast::{self, Domain, Name, Quantifier, Span, Stage};
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Resolved;

impl Stage for Resolved {
    type Callee = Callee;
    type Binder = Binder;
    type Variable = Variable;
}

pub type Formula = ast::Formula<Resolved>;
pub type FormulaKind = ast::FormulaKind<Resolved>;
pub type Term = ast::Term<Resolved>;

#[derive(Clone, Debug)]
pub struct Property {
    pub name: Name,
    /// The variables of the leading universal quantifiers, whose values a violation reports.
    pub outer: Vec<Binder>,
    /// The whole formula, with those quantifiers.
    pub formula: Formula,
    pub rules: Vec<Rule>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    pub parameters: Vec<Variable>,
    pub body: Formula,
}

#[derive(Clone, Debug)]
pub struct Callee {
    pub name: Name,
    pub target: Target,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// A position among the spec's events.
    Event(usize),
    /// A position in [`Property::rules`].
    Rule(usize),
    /// The macro's body, with the arguments put in.
    Macro(Box<Formula>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    /// Tells the variables of one property apart.
    pub id: usize,
    /// With a prime for each variable of the same name that a macro's arguments bring into scope.
    pub name: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Binder {
    pub variable: Variable,
    /// For a lower-case quantifier, a call of the macro `seen`, which holds of its values.
    pub seen: Option<Box<Formula>>,
}

impl Property {
    /// The formula under the quantifiers of [`Property::outer`].
    pub fn body(&self) -> &Formula {
        self.outer.iter().fold(&self.formula, |quantified, _| quantified.operands()[0])
    }

    /// The rules' bodies, and then the formula.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.rules.iter().map(|rule| &rule.body).chain([&self.formula])
    }

    pub fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        self.rules.iter_mut().map(|rule| &mut rule.body).chain([&mut self.formula])
    }

    /// The parts of the formula, and of the rules that it calls, directly or not.
    pub fn reached(&self) -> Vec<&Formula> {
        let (mut reached, mut is_called) = (Vec::new(), vec![false; self.rules.len()]);
        let mut pending = vec![&self.formula];
        while let Some(body) = pending.pop() {
            for part in body.parts() {
                reached.push(part);
                if let Some(&Target::Rule(rule)) = part.target()
                    && !std::mem::replace(&mut is_called[rule], true)
                {
                    pending.push(&self.rules[rule].body);
                }
            }
        }
        reached
    }

    /// The positions of the events that the property mentions, ascending.
    pub fn events(&self) -> Vec<usize> {
        let mut events: Vec<_> = self.reached().into_iter().filter_map(Formula::event).collect();
        events.sort_unstable();
        events.dedup();
        events
    }
}

impl Formula {
    /// What this formula calls, if it is a call.
    pub fn target(&self) -> Option<&Target> {
        if let FormulaKind::Call { callee, .. } = &self.kind { Some(&callee.target) } else { None }
    }

    pub fn event(&self) -> Option<usize> {
        if let Target::Event(event) = self.target()? { Some(*event) } else { None }
    }

    /// The name of the macro that this formula calls, if it does.
    pub fn macro_name(&self) -> Option<&str> {
        let FormulaKind::Call { callee, .. } = &self.kind else { return None };
        matches!(callee.target, Target::Macro(_)).then_some(&callee.name.text)
    }

    /// The operands or, for a call of a macro, its body.
    pub fn children(&self) -> Vec<&Self> {
        match self.target() {
            Some(Target::Macro(body)) => vec![body],
            _ => self.operands(),
        }
    }

    /// This formula and all below it, also within macros, from left to right.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|part| pending.extend(part.children().into_iter().rev()))
        })
    }

    /// Changes each of [`Formula::parts`], before the parts below it are looked at.
    pub fn for_each_mut(&mut self, change: &mut impl FnMut(&mut Self)) {
        change(self);
        if let FormulaKind::Call { callee: Callee { target: Target::Macro(body), .. }, .. } =
            &mut self.kind
        {
            body.for_each_mut(change);
        }
        self.operands_mut().into_iter().for_each(|operand| operand.for_each_mut(change));
    }

    /// In the order of their first use.
    pub fn free_variables(&self) -> Vec<&Variable> {
        let mut free = Vec::new();
        let own = self.terms().into_iter().filter_map(Term::variable);
        for variable in own.chain(self.operands().into_iter().flat_map(Self::free_variables)) {
            free.extend((!free.contains(&variable)).then_some(variable));
        }
        if let FormulaKind::Quantified { variable: binder, .. } = &self.kind {
            free.retain(|variable| **variable != binder.variable);
        }
        free
    }

    /// Replaces the variables for which `term` has an answer.
    pub fn substitute(&mut self, term: impl Fn(&Variable) -> Option<Term>) {
        self.for_each_mut(&mut |part| {
            let terms = match &mut part.kind {
                FormulaKind::Call { arguments, .. } => arguments.iter_mut().collect(),
                FormulaKind::Compare { left, right, .. } => vec![left, right],
                _ => Vec::new(),
            };
            for old in terms {
                old.variable().and_then(&term).into_iter().for_each(|new| *old = new);
            }
        });
    }

    /// The conjunction or disjunction of any number of operands.
    pub fn joined(is_and: bool, operands: Vec<Self>, span: Span) -> Self {
        let kind = match <[_; 1]>::try_from(operands) {
            Ok([only]) => return only,
            Err(operands) if operands.is_empty() => FormulaKind::Constant(is_and),
            Err(operands) if is_and => FormulaKind::And(operands),
            Err(operands) => FormulaKind::Or(operands),
        };
        Self { kind, span }
    }

    /// This formula if `sign` is true, else its negation.
    pub fn signed(self, sign: bool) -> Self {
        if sign { self } else { Self { span: self.span, kind: FormulaKind::Not(self.into()) } }
    }

    /// This formula under one quantifier for each of `binders`, the first outermost.
    pub fn quantified(self, quantifier: Quantifier, binders: &[Binder]) -> Self {
        binders.iter().rfold(self, |body, binder| {
            let domain = if binder.seen.is_some() { Domain::Seen } else { Domain::All };
            let (span, variable, body) = (body.span, binder.clone(), body.into());
            Self { kind: FormulaKind::Quantified { quantifier, domain, variable, body }, span }
        })
    }
}

impl Variable {
    /// The name as the spec has it.
    pub fn written(&self) -> &str {
        self.name.trim_end_matches('\'')
    }

    /// A binder that ranges over all values.
    pub fn binder(&self) -> Binder {
        Binder { variable: self.clone(), seen: None }
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Display for Binder {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.variable.fmt(f)
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}
