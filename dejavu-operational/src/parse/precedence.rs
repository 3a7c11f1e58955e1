//! Groups a run of operators and operands, unless TP-DejaVu would group it in another way.

use crate::ast::Arithmetic::{Add, Subtract};
use crate::ast::Comparison::{Equal, Unequal};
use crate::ast::Logic::{And, Iff, Implies, Or, Xor};
use crate::ast::Operator::{self, Arithmetic, Compare, In, Logic, Negate, Not, Power};
use dejavu_syntax::Diagnostic;
use dejavu_syntax::ast::Span;

/// Up to this length in bytes, a refused expression is spelled out in both readings.
const LONGEST_SHOWN: usize = 100;

/// An operator, or else an operand.
#[derive(Clone, Copy)]
pub struct Item {
    pub operator: Option<Operator>,
    pub span: Span,
}

/// TP-DejaVu has a grammar of its own for the condition of an output.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Value,
    Condition,
}

/// Says of two operators with one operand between them whether the left one gets it.
type Order = fn(Operator, Operator) -> bool;

fn ours(left: Operator, right: Operator) -> bool {
    let level = |operator| match operator {
        Logic(Iff) => 0,
        Logic(Implies) => 1,
        Logic(Or) => 2,
        Logic(Xor) => 3,
        Logic(And) => 4,
        Compare(Equal | Unequal) | In => 5,
        Compare(_) => 6,
        Arithmetic(Add | Subtract) => 7,
        Arithmetic(_) => 8,
        Not | Negate => 9,
        Power => 10,
    };
    let groups_right = left == right && matches!(left, Power | Logic(Implies));
    level(left) >= level(right) && !groups_right
}

fn scala(left: Operator, right: Operator) -> bool {
    let level = |operator| match operator {
        In => 0,
        Logic(Or) => 1,
        Logic(Xor) | Power => 2,
        Logic(And) => 3,
        Compare(Equal | Unequal) => 4,
        Compare(_) | Logic(Iff) => 5,
        Arithmetic(Add | Subtract) | Logic(Implies) => 6,
        Arithmetic(_) => 7,
        Not | Negate => 8,
    };
    level(left) >= level(right)
}

fn conditions(left: Operator, right: Operator) -> bool {
    let level = |operator| match operator {
        Logic(Or) => 0,
        Logic(And) => 1,
        Logic(Xor) => 2,
        Logic(Implies) => 3,
        Logic(Iff) => 4,
        Not => 5,
        Compare(Equal | Unequal) => 6,
        _ => 7,
    };
    level(left) >= level(right)
}

/// The items with each operator after its operands.
pub fn postfix(items: &[Item], place: Place, source: &str) -> Result<Vec<Item>, Diagnostic> {
    let mut operators = items.iter().filter_map(|item| item.operator);
    let is_condition = place == Place::Condition
        && operators.all(|operator| matches!(operator, Logic(_) | Compare(_) | Not));
    let theirs: Order = if is_condition { conditions } else { scala };
    let (grouped, dispute) = group(items, ours, theirs);
    let Some([left, right]) = dispute else { return Ok(grouped) };
    let symbol = |span: Span| &source[span.start..span.end];
    let message = format!("`{}` next to `{}` needs parentheses", symbol(left), symbol(right));
    let whole = symbol(items[0].span.to(items[items.len() - 1].span));
    let hint = if whole.len() <= LONGEST_SHOWN && !whole.contains('\n') {
        let [usual, other] = [ours, theirs].map(|it| spell(&group(items, it, it).0, source));
        format!("write `{usual}`, or `{other}` for what TP-DejaVu computes")
    } else {
        "put parentheses around the part that is computed first".into()
    };
    let error = Diagnostic::error(message).label(right, "TP-DejaVu groups these two unusually");
    Err(error.label(left, "").hint(hint))
}

/// Also returns the first two operators about which `rival` disagrees.
fn group(items: &[Item], order: Order, rival: Order) -> (Vec<Item>, Option<[Span; 2]>) {
    let (mut output, mut waiting, mut dispute) = (Vec::new(), Vec::<Item>::new(), None);
    for &item in items {
        let Some(right) = item.operator else {
            output.push(item);
            continue;
        };
        while !right.is_prefix()
            && let Some(&Item { operator: Some(left), span }) = waiting.last()
        {
            if order(left, right) != rival(left, right) {
                dispute.get_or_insert([span, item.span]);
            }
            if !order(left, right) {
                break;
            }
            output.extend(waiting.pop());
        }
        waiting.push(item);
    }
    output.extend(waiting.into_iter().rev());
    (output, dispute)
}

/// With parentheses around every operation but the outermost.
fn spell(postfix: &[Item], source: &str) -> String {
    let mut stack = Vec::new();
    for (at, item) in postfix.iter().enumerate() {
        let text = &source[item.span.start..item.span.end];
        let mut pop = || stack.pop().unwrap_or_default();
        let spelled = match item.operator {
            None => text.to_owned(),
            Some(operator) if operator.is_prefix() => format!("{text}{}", pop()),
            Some(_) => format!("{1} {text} {0}", pop(), pop()),
        };
        let is_inner = item.operator.is_some() && at + 1 < postfix.len();
        stack.push(if is_inner { format!("({spelled})") } else { spelled });
    }
    stack.concat()
}
