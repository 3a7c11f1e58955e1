//! The types of expressions and operators.

use super::clause::ClauseChecker;
use super::constants::{convert, literal, mismatch};
use super::context::all;
use crate::ast::{self, Arithmetic, Comparison, Kind, Logic, Operator};
use crate::program::{Constant, Expr, Op, Type};
use dejavu_syntax::Diagnostic;
use dejavu_syntax::ast::Span;

impl ClauseChecker<'_, '_> {
    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Option<Expr> {
        self.typed(expr, None)
    }

    /// An expression that must convert to `ty`.
    pub(super) fn expect(&mut self, expr: &ast::Expr, ty: Type) -> Option<Expr> {
        match self.typed(expr, Some(ty))? {
            found if found.ty.join(ty) == Some(ty) => Some(convert(found, ty)),
            found => self.refuse(mismatch(ty, found.ty, expr.span)),
        }
    }

    pub(super) fn expressions(&mut self, list: &[ast::Expr]) -> Option<Vec<Expr>> {
        all(list.iter().map(|expr| self.expression(expr)))
    }

    fn typed(&mut self, expr: &ast::Expr, wanted: Option<Type>) -> Option<Expr> {
        if let Some(constant) = literal(expr, wanted) {
            return constant.map_or_else(|error| self.refuse(error), |it| Some(it.into()));
        }
        let operands = &expr.operands[..];
        match &expr.kind {
            Kind::Variable { name, is_previous } => self.variable(name, operands, *is_previous),
            Kind::Function(name) => self.function(name, operands),
            Kind::Method(name) => self.method(name, operands),
            Kind::Operator(Operator::In, _) => self.membership(&operands[0], &operands[1]),
            Kind::Operator(operator, symbol) => self.operation(*operator, *symbol, operands),
            Kind::List => {
                let error = Diagnostic::error("a list is not a value").label(expr.span, "");
                self.refuse(error.hint("put parentheses around `x in [1, 2]`"))
            }
            _ => self.expressions(operands).and(None),
        }
    }

    fn membership(&mut self, value: &ast::Expr, list: &ast::Expr) -> Option<Expr> {
        if !matches!(list.kind, Kind::List) {
            return self.expression(list).and(None);
        }
        let written: Vec<_> = [value].into_iter().chain(&list.operands).collect();
        Some(Expr::new(Type::Bool, Op::In, self.alike(&written, "`in` needs values of one type")?))
    }

    /// Converts expressions to the type that they share.
    pub(super) fn alike(&mut self, written: &[&ast::Expr], message: &str) -> Option<Vec<Expr>> {
        let typed = all(written.iter().map(|expr| self.expression(expr)))?;
        let mut ty = typed[0].ty;
        for (expr, other) in written.iter().zip(&typed) {
            let Some(joined) = ty.join(other.ty) else {
                let error = Diagnostic::error(message).label(expr.span, other.ty.to_string());
                let error = error.label(written[0].span, typed[0].ty.to_string());
                return self.refuse(error.hint("numbers mix only with numbers"));
            };
            ty = joined;
        }
        Some(typed.into_iter().map(|expr| convert(expr, ty)).collect())
    }

    fn operation(
        &mut self,
        operator: Operator,
        symbol: Span,
        written: &[ast::Expr],
    ) -> Option<Expr> {
        let operands = self.expressions(written)?;
        let (left, right) = (operands[0].ty, operands[operands.len() - 1].ty);
        let Some((ty, op, needed)) = signature(operator, left, right) else {
            let message = format!("`{}` does not apply to {}", self.context.text(symbol), {
                if operator.is_prefix() { left.to_string() } else { format!("{left} and {right}") }
            });
            let error = Diagnostic::error(message).label(symbol, "").hint(domain(operator));
            let label = |error: Diagnostic, (at, it): (&ast::Expr, &Expr)| {
                error.label(at.span, it.ty.to_string())
            };
            return self.refuse(written.iter().zip(&operands).fold(error, label));
        };
        if let Some(warning) = surprise(&op, &operands, symbol) {
            self.findings.add(warning);
        }
        let converted = operands.into_iter().zip(needed).map(|(operand, ty)| convert(operand, ty));
        Some(Expr::new(ty, op, converted.collect::<Vec<_>>()))
    }
}

/// The type of the result, the operation, and the types that the operands are converted to.
fn signature(operator: Operator, left: Type, right: Type) -> Option<(Type, Op, [Type; 2])> {
    if operator == Operator::Arithmetic(Arithmetic::Add)
        && (left == Type::Str || right == Type::Str)
    {
        return Some((Type::Str, Op::Concat, [Type::Str; 2]));
    }
    let shared = left.join(right)?;
    let (ty, op) = match (operator, shared) {
        (Operator::Not, Type::Bool) => (shared, Op::Not),
        (Operator::Logic(logic), Type::Bool) => (shared, Op::Logic(logic)),
        (Operator::Logic(Logic::Xor), Type::Int) => (shared, Op::BitXor),
        (Operator::Compare(it @ (Comparison::Equal | Comparison::Unequal)), _) => {
            (Type::Bool, Op::Compare(it))
        }
        (_, Type::Bool) => return None,
        (Operator::Compare(comparison), _) => (Type::Bool, Op::Compare(comparison)),
        (_, Type::Str) => return None,
        (Operator::Negate, _) => (shared, Op::Negate),
        (Operator::Arithmetic(arithmetic), _) => (shared, Op::Arithmetic(arithmetic)),
        (Operator::Power, _) => {
            let base = if left == Type::Float { left } else { Type::Double };
            return Some((base, Op::Power, [base, Type::Double]));
        }
        _ => return None,
    };
    Some((ty, op, [shared; 2]))
}

fn domain(operator: Operator) -> &'static str {
    match operator {
        Operator::Not | Operator::Logic(_) => "it takes conditions, such as `x != 0`",
        Operator::Compare(Comparison::Equal | Comparison::Unequal) => {
            "it compares two numbers, two texts or two conditions"
        }
        Operator::Compare(_) => {
            "it compares two numbers or two texts; write a range as `a < x && x < b`"
        }
        _ => "it takes numbers",
    }
}

/// A warning for what is valid, and seldom what was meant.
fn surprise(op: &Op, operands: &[Expr], symbol: Span) -> Option<Diagnostic> {
    let is_no_float = |it: &Expr| matches!(it.op, Op::Constant(Constant::Double(value)) if f64::from(value as f32) != value);
    let (message, hint) = match op {
        Op::BitXor => {
            ("`^` on numbers is the exclusive or of their bits", "a power is written `^^`")
        }
        Op::Compare(_)
            if operands.iter().any(is_no_float)
                && operands.iter().any(|it| it.ty == Type::Float) =>
        {
            let hint = "declare a `double`, or give the decimal an `f`, as in `0.1f`";
            ("no `float` is equal to this decimal, not even one read from the same text", hint)
        }
        _ => return None,
    };
    Some(Diagnostic::warning(message).label(symbol, "").hint(hint))
}
