//! The search for a proof, and what it finds.

use crate::claim::Claim;
use crate::passes::{Passes, Stop};
use crate::probe::{Answer, Failure};
use crate::scope::{Prefix, Scope, is_rule};
use crate::tree::{Basis, Binding, Timing};
use dejavu_driver::Error;
use dejavu_syntax::ast::{FormulaKind, Quantifier};
use dejavu_syntax::tree::Target;

const MOST_NODES: usize = 120;
/// As JSON, a tree then stays within the 128 levels that parsers commonly allow.
const MOST_LEVELS: usize = 48;
/// The cases that are shown one by one, before all other values together.
const MOST_CASES: usize = 3;

pub struct Proof {
    pub claim: Claim,
    pub basis: Basis,
    pub remark: Option<Remark>,
    pub children: Vec<Proof>,
}

pub enum Remark {
    Interval {
        opened: u64,
        closed: Option<u64>,
    },
    Timing(Timing),
    /// The formula looks back to before the first event, or to a time with no events.
    NoEvent,
}

pub(super) enum Reason {
    Because(Vec<Claim>, Option<Remark>),
    Leaf(Basis),
    /// These values of open variables have a reason of their own.
    Case(Vec<Binding>),
}

pub(super) type Step<T> = Result<T, Stop>;

/// What is known of a verdict.
pub enum Goal {
    Holds,
    Fails(Failure),
    Unknown,
}

pub struct Prover<'a, 'p> {
    pub(super) scope: Scope<'a>,
    pub(super) passes: &'a mut Passes<'p>,
    pub(super) depth: usize,
    /// The rule calls above the current claim.
    pub(super) calls: Vec<Claim>,
    /// Values for the outer variables of the root, which its step takes.
    pub(super) hint: Vec<Binding>,
    nodes: usize,
    is_pending: bool,
}

impl<'a, 'p> Prover<'a, 'p> {
    pub fn new(scope: Scope<'a>, passes: &'a mut Passes<'p>, depth: usize) -> Self {
        let (calls, hint) = Default::default();
        Self { scope, passes, depth, calls, hint, nodes: 1, is_pending: false }
    }

    /// Whether the property holds at `event`, and why.
    pub fn verdict(mut self, event: u64, goal: &Goal) -> Step<(bool, Proof)> {
        let formula = &self.scope.property().formula;
        let failure = match goal {
            Goal::Holds => None,
            Goal::Fails(failure) => Some(failure.clone()),
            Goal::Unknown => {
                let prefix = Prefix::of(Quantifier::Forall, formula);
                match self.test(&Claim::new(prefix.matrix(), true, event..=event, &[]))? {
                    Answer::Holds => None,
                    Answer::Fails { last, .. } => Some(last),
                    Answer::Unknown => {
                        return Err(Stop::Failed(Error::new("the property does not compile")));
                    }
                }
            }
        };
        let holds = failure.is_none();
        self.hint = failure.map(|failure| failure.values).unwrap_or_default();
        let root = self.cases(Claim::new(formula, holds, event..=event, &[]), 1)?.pop();
        root.filter(|_| !self.is_pending).map(|root| (holds, root)).ok_or(Stop::Pending)
    }

    /// Proves `claim` as a whole, or a few of its cases and then the rest.
    fn cases(&mut self, mut claim: Claim, level: usize) -> Step<Vec<Proof>> {
        let mut proofs = Vec::new();
        loop {
            let has_room = level < MOST_LEVELS && self.nodes < MOST_NODES;
            let reason = match self.reason(&mut claim, has_room) {
                Ok(reason) => reason,
                // The other branches go on, to ask their questions in time for the same pass.
                Err(Stop::Pending) => {
                    self.is_pending = true;
                    return Ok(proofs);
                }
                Err(failure) => return Err(failure),
            };
            match reason {
                Reason::Case(values) if claim.except.len() < MOST_CASES => {
                    self.nodes += 1;
                    proofs.extend(self.cases(claim.pinned(&values), level)?);
                    claim.except.push(values);
                }
                reason => {
                    proofs.push(self.proof(claim, reason, level)?);
                    return Ok(proofs);
                }
            }
        }
    }

    fn proof(&mut self, claim: Claim, reason: Reason, level: usize) -> Step<Proof> {
        let (basis, claims, remark) = match reason {
            Reason::Leaf(basis) => (basis, Vec::new(), None),
            Reason::Case(_) => (Basis::Summary, Vec::new(), None),
            Reason::Because(claims, _) if claims.len() > MOST_NODES => (Basis::Limit, vec![], None),
            Reason::Because(claims, remark) if claims.is_empty() => (Basis::Fact, claims, remark),
            Reason::Because(claims, remark) => (Basis::Children, claims, remark),
        };
        self.nodes += claims.len();
        let (above, mut children) = (self.calls.len(), Vec::new());
        self.calls.extend(is_rule(&claim.formula).then(|| claim.clone()));
        for child in claims {
            children.extend(self.cases(child, level + 1)?);
        }
        self.calls.truncate(above);
        Ok(Proof { claim, basis, remark, children })
    }

    /// May widen the claim to earlier events. This is the one place that knows every operator: one that
    /// has no explanation is a leaf with [`Basis::Summary`].
    fn reason(&mut self, claim: &mut Claim, has_room: bool) -> Step<Reason> {
        use FormulaKind::*;
        match (&claim.formula.kind, claim.formula.target()) {
            (Constant(_) | Compare { .. }, _) | (_, Some(Target::Event(_))) => {
                Ok(Reason::Leaf(Basis::Fact))
            }
            _ if !has_room => Ok(Reason::Leaf(Basis::Limit)),
            (_, Some(&Target::Rule(rule))) => self.rule(claim, &self.scope.property().rules[rule]),
            (Call { .. } | Previous(_), _) => Ok(self.inside(claim)),
            (Not(_) | And(_) | Or(_) | Implies(..) | Iff(..), _) => self.connective(claim),
            (Quantified { quantifier, .. }, _) => self.quantifier(claim, *quantifier),
            (Once(..) | Historically(..) | Since { .. } | StrictlySince { .. }, _)
            | (Interval { .. }, _) => self.since(claim),
        }
    }
}
