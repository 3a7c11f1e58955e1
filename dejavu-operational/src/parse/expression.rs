//! Builds the tree of an expression.

use super::Reader;
use super::grammar::{Pair, Rule, child, children, required};
use super::precedence::{self, Item, Place};
use crate::ast::{Expr, Kind, Operator};
use crate::limits::{MAX_DEPTH, too_deep};
use dejavu_syntax::Diagnostic;
use dejavu_syntax::ast::Span;

impl Reader<'_, '_> {
    pub(super) fn expression(&mut self, pair: Pair<'_>, place: Place) -> Expr {
        let span = self.span(&pair);
        let (mut items, mut operands) = (Vec::new(), Vec::new());
        for part in pair.into_inner() {
            let span = self.span(&part);
            let operator = match (part.as_rule(), part.as_str()) {
                (Rule::prefix, "!") => Some(Operator::Not),
                (Rule::prefix, _) => Some(Operator::Negate),
                (Rule::infix | Rule::in_word, symbol) => Some(Operator::infix(symbol)),
                _ => {
                    operands.push(self.operand(part, place));
                    None
                }
            };
            items.push(Item { operator, span });
        }
        match precedence::postfix(&items, place, self.source) {
            Ok(order) => self.assemble(&order, operands),
            Err(error) => {
                self.findings.add(error);
                self.node(Kind::Invalid, span, operands)
            }
        }
    }

    /// The expressions between a pair of brackets.
    pub(super) fn expressions(&mut self, brackets: Option<Pair<'_>>) -> Vec<Expr> {
        let pairs = brackets.into_iter().flat_map(|pair| children(pair, Rule::expression));
        pairs.map(|pair| self.expression(pair, Place::Value)).collect()
    }

    fn assemble(&mut self, postfix: &[Item], operands: Vec<Expr>) -> Expr {
        let (mut operands, mut stack) = (operands.into_iter(), Vec::<Expr>::new());
        for item in postfix {
            let Some(operator) = item.operator else {
                stack.extend(operands.next());
                continue;
            };
            let taken = stack.split_off(stack.len() - if operator.is_prefix() { 1 } else { 2 });
            let start = item.span.start.min(taken[0].span.start);
            let span = Span { start, end: taken[taken.len() - 1].span.end };
            stack.push(match (operator, &taken[0].kind) {
                // The least `int` has no positive twin.
                (Operator::Negate, Kind::Number(digits)) if !digits.starts_with('-') => {
                    self.node(Kind::Number(format!("-{digits}")), span, Vec::new())
                }
                _ => self.node(Kind::Operator(operator, item.span), span, taken),
            });
        }
        stack.pop().expect("an expression has an operand")
    }

    fn operand(&mut self, pair: Pair<'_>, place: Place) -> Expr {
        if pair.as_rule() == Rule::list {
            let (span, members) = (self.span(&pair), self.expressions(Some(pair)));
            return self.node(Kind::List, span, members);
        }
        let mut parts = pair.into_inner();
        let mut operand = self.primary(parts.next().expect("an operand has a start"), place);
        for method in parts {
            let name = self.name(&required(&method, Rule::word));
            let span = operand.span.to(self.span(&method));
            let mut operands = self.expressions(child(&method, Rule::arguments));
            operands.insert(0, operand);
            operand = self.node(Kind::Method(name), span, operands);
        }
        operand
    }

    fn primary(&mut self, pair: Pair<'_>, place: Place) -> Expr {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::number => Kind::Number(pair.as_str().into()),
            Rule::truth => Kind::Truth(pair.as_str() == "true"),
            Rule::string => self.text(pair.as_str(), span),
            Rule::group => {
                return Expr { span, ..self.expression(required(&pair, Rule::expression), place) };
            }
            _ => return self.reference(&pair, span),
        };
        self.node(kind, span, Vec::new())
    }

    fn text(&mut self, literal: &str, span: Span) -> Kind {
        let text = serde_json::from_str(&literal.replace('\t', "\\t"));
        text.map(Kind::Text).unwrap_or_else(|_| {
            let error = Diagnostic::error("this string has a bad escape or a control character");
            let hint = r#"the escapes are \" \\ \/ \b \f \n \r \t and \u0041"#;
            self.findings.add(error.label(span, "").hint(hint));
            Kind::Invalid
        })
    }

    fn reference(&mut self, pair: &Pair<'_>, span: Span) -> Expr {
        let name = self.name(&required(pair, Rule::name));
        let is_previous = child(pair, Rule::previous).is_some();
        let arguments = child(pair, Rule::arguments);
        let kind = match (&arguments, is_previous) {
            (None, _) => Kind::Variable { name, is_previous },
            (Some(_), false) => Kind::Function(name),
            (Some(_), true) => {
                let error = Diagnostic::error("`@` applies only to a variable").label(span, "");
                self.findings.add(error.hint("assign the result to a variable, and write `@name`"));
                Kind::Invalid
            }
        };
        let operands = self.expressions(arguments.or_else(|| child(pair, Rule::list)));
        self.node(kind, span, operands)
    }

    fn node(&mut self, kind: Kind, span: Span, operands: Vec<Expr>) -> Expr {
        let height = operands.iter().map(|operand| operand.height + 1).max().unwrap_or(0);
        if height <= MAX_DEPTH {
            return Expr { kind, span, operands, height };
        }
        // The height stays, so that what is around this node is not reported too.
        if operands.iter().all(|operand| operand.height <= MAX_DEPTH) {
            let place = if let Kind::Operator(_, symbol) = kind { symbol } else { span };
            self.findings.add(too_deep(place));
        }
        Expr { kind: Kind::Invalid, span, operands: Vec::new(), height }
    }
}
