//! Literals, and conversions between types.

use crate::ast::{self, Kind};
use crate::program::{Constant, Expr, Op, Type};
use dejavu_runtime::operational::{Scalar, show};
use dejavu_syntax::Diagnostic;
use dejavu_syntax::ast::Span;

/// The value of a literal, where a value of type `wanted` would be welcome.
pub fn literal(expr: &ast::Expr, wanted: Option<Type>) -> Option<Result<Constant, Diagnostic>> {
    match &expr.kind {
        Kind::Number(text) => Some(number(text, expr.span, wanted)),
        Kind::Text(text) => Some(Ok(Constant::Str(text.into()))),
        Kind::Truth(truth) => Some(Ok(Constant::Bool(*truth))),
        _ => None,
    }
}

fn number(text: &str, span: Span, wanted: Option<Type>) -> Result<Constant, Diagnostic> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let ty = match (text[digits.len()..].to_lowercase().as_str(), wanted) {
        ("f", _) => Type::Float,
        ("d", _) => Type::Double,
        ("l", _) => Type::Int,
        (_, Some(ty @ (Type::Float | Type::Double))) => ty,
        _ if digits.contains(['.', 'e', 'E']) => Type::Double,
        _ => Type::Int,
    };
    let constant = match ty {
        Type::Float => f32::parse(digits).map(Constant::Float),
        Type::Double => f64::parse(digits).map(Constant::Double),
        _ => i64::parse(digits).map(Constant::Int),
    };
    constant.ok_or_else(|| {
        Diagnostic::error(format!("this number does not fit {ty}"))
            .label(span, "")
            .hint("an `int` is whole and reaches 9.2e18, a `float` 3.4e38 and a `double` 1.7e308")
    })
}

/// The starting value of a variable of type `ty`.
pub fn initial(value: &ast::Expr, ty: Type) -> Result<Constant, Diagnostic> {
    let constant = literal(value, Some(ty)).unwrap_or_else(|| {
        let error = Diagnostic::error("an initial value must be a literal").label(value.span, "");
        Err(error.hint("write a number, a string, `true` or `false`, and compute in a clause"))
    })?;
    converted(&constant, ty)
        .filter(|_| constant.ty().join(ty) == Some(ty))
        .ok_or_else(|| mismatch(ty, constant.ty(), value.span))
}

pub fn mismatch(wanted: Type, found: Type, span: Span) -> Diagnostic {
    let hint = match (wanted, found) {
        (Type::Float, Type::Double) => "declare a `double`, or give decimals an `f`, as in `0.5f`",
        (Type::Int, Type::Float | Type::Double) => {
            "nothing is rounded to an `int`; a decimal or a `^^` makes a result a `double`"
        }
        (Type::Bool, _) => "compare it with something, as in `x != 0`",
        (Type::Str, _) => "`\"\" + x` is the text of `x`",
        (_, Type::Bool) => "`ite(condition, 1, 0)` makes a number of a condition",
        _ => "text is read as a number only in a parameter, such as `on event(x: int)`",
    };
    Diagnostic::error(format!("expected {wanted}, found {found}")).label(span, "").hint(hint)
}

/// `ty` is the type of `expr`, a wider number or text.
pub fn convert(expr: Expr, ty: Type) -> Expr {
    let folded = if let Op::Constant(constant) = &expr.op { converted(constant, ty) } else { None };
    match folded {
        Some(constant) => constant.into(),
        None if expr.ty == ty => expr,
        None => Expr::new(ty, Op::Convert, [expr]),
    }
}

fn converted(constant: &Constant, ty: Type) -> Option<Constant> {
    Some(match (constant, ty) {
        _ if constant.ty() == ty => constant.clone(),
        (&Constant::Int(value), Type::Float) => Constant::Float(value as f32),
        (&Constant::Int(value), Type::Double) => Constant::Double(value as f64),
        (&Constant::Float(value), Type::Double) => Constant::Double(value.into()),
        (&Constant::Int(value), Type::Str) => Constant::Str(show(value)),
        (&Constant::Double(value), Type::Str) => Constant::Str(show(value)),
        (&Constant::Bool(value), Type::Str) => Constant::Str(show(value)),
        _ => return None,
    })
}
