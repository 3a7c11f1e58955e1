//! The language's rule for which uses of `<`, `<=`, `>=` and `>` a compiler must accept.

use crate::expand::{Expansion, Id, Node, Variable};
use crate::values::Values;
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Domain, Quantifier};

/// Whether every ordering has its guards. Any other spec may be refused.
pub fn must_accept(spec: &Spec) -> bool {
    is_guarded(&Expansion::new(spec, &mut Values::default()))
}

pub fn is_guarded(all: &Expansion) -> bool {
    let rules = all.rules.iter().flatten().map(|rule| &rule.body);
    all.roots.iter().chain(rules).all(|&root| guarded_below(all, root, &[]))
}

/// A step from a node down to one of its operands.
#[derive(Clone, Copy)]
struct Edge<'a> {
    parent: &'a Node,
    child: Id,
}

fn guarded_below(all: &Expansion, id: Id, path: &[Edge]) -> bool {
    let parent = &all.nodes[id];
    if parent.is_ordering() {
        return reaches_guards(all, parent, path);
    }
    let below = |child| guarded_below(all, child, &[path, &[Edge { parent, child }]].concat());
    parent.children().into_iter().all(below)
}

fn reaches_guards(all: &Expansion, ordering: &Node, path: &[Edge]) -> bool {
    let variables = ordering.variables();
    let nearest = |&variable| path.iter().rposition(|edge| edge.guards(all, variable));
    let Some(guards) = variables.iter().map(nearest).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let between = guards.into_iter().min().map_or(&[][..], |outermost| &path[outermost + 1..]);
    let in_place = !between.iter().any(Edge::is_temporal);
    let binds = |edge: &Edge| match edge.parent {
        Node::Quantified { variable, .. } => variables.contains(variable),
        _ => false,
    };
    let carried = between.iter().rposition(binds).map_or(&[][..], |last| &between[..=last]);
    in_place || carried.iter().all(Edge::lets_exists_out)
}

impl Edge<'_> {
    fn guards(&self, all: &Expansion, wanted: Variable) -> bool {
        let sibling_fixes = |operands: &[Id], truth| {
            operands.iter().any(|&other| other != self.child && fixes(all, other, truth, wanted))
        };
        match self.parent {
            Node::And(operands) => sibling_fixes(operands, true),
            Node::Or(operands) => sibling_fixes(operands, false),
            Node::Quantified { domain, variable, .. } => {
                *variable == wanted && *domain == Domain::Seen
            }
            _ => false,
        }
    }

    fn is_temporal(&self) -> bool {
        matches!(self.parent, Node::Previous(_) | Node::Since { .. })
    }

    fn lets_exists_out(&self) -> bool {
        match self.parent {
            Node::And(_) | Node::Previous(_) => true,
            Node::Since { right, .. } => *right == self.child,
            Node::Quantified { quantifier, .. } => *quantifier == Quantifier::Exists,
            _ => false,
        }
    }
}

/// Whether an atom has given `variable` its value whenever the node is `truth`.
fn fixes(all: &Expansion, id: Id, truth: bool, variable: Variable) -> bool {
    let operand = |&id: &Id| fixes(all, id, truth, variable);
    match (&all.nodes[id], truth) {
        (atom @ Node::Event(..), true) => atom.variables().contains(&variable),
        (Node::Not(body), _) => fixes(all, *body, !truth, variable),
        (Node::And(operands), true) | (Node::Or(operands), false) => operands.iter().any(operand),
        (Node::And(operands), false) | (Node::Or(operands), true) => operands.iter().all(operand),
        (Node::Previous(body) | Node::Since { right: body, .. }, true) => operand(body),
        _ => false,
    }
}
