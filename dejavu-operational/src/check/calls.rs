//! The types of functions and methods.

use super::clause::ClauseChecker;
use super::constants::mismatch;
use super::context::all;
use crate::ast::{self, Kind};
use crate::program::{Constant, Expr, Op, Type};
use dejavu_syntax::ast::Name;
use dejavu_syntax::{Diagnostic, did_you_mean};
use itertools::Itertools;

/// Each name, with how it is called.
type Usages = [(&'static str, &'static str); 3];

const FUNCTIONS: Usages = [
    ("abs", "`abs(number)`"),
    ("ite", "`ite(condition, a, b)`"),
    ("last_eval", "`last_eval(\"property\")`"),
];
const METHODS: Usages = [
    ("length", "`text.length`"),
    ("substring", "`text.substring(start)` or `text.substring(start, end)`"),
    ("indexOf", "`text.indexOf(part)` or `text.indexOf(part, from)`"),
];

impl ClauseChecker<'_, '_> {
    pub(super) fn function(&mut self, name: &Name, arguments: &[ast::Expr]) -> Option<Expr> {
        match (name.text.as_str(), arguments) {
            ("abs", [number]) => match self.expression(number)? {
                value if value.ty.is_number() => Some(Expr::new(value.ty, Op::Abs, [value])),
                value => self.refuse(mismatch(Type::Double, value.ty, number.span)),
            },
            ("ite", [condition, then, otherwise]) => {
                let condition = self.expect(condition, Type::Bool);
                let mut operands =
                    self.alike(&[then, otherwise], "`ite` needs branches of one type")?;
                operands.insert(0, condition?);
                Some(Expr::new(operands[1].ty, Op::If, operands))
            }
            ("last_eval", [ast::Expr { kind: Kind::Text(property), span, .. }]) => {
                self.last_eval(&Name { text: property.clone(), span: *span })
            }
            ("last_eval", _) => self.refuse(bad_call(name, "function", &FUNCTIONS)),
            _ => {
                self.expressions(arguments);
                self.refuse(bad_call(name, "function", &FUNCTIONS))
            }
        }
    }

    fn last_eval(&mut self, property: &Name) -> Option<Expr> {
        let names = || self.context.spec.properties.iter().map(|it| it.name.text.as_str());
        if names().contains(property.text.as_str()) {
            return Some(Expr::new(Type::Bool, Op::LastEval(property.text.clone()), []));
        }
        let hint = did_you_mean(&property.text, names());
        let error = Diagnostic::error(format!("the spec has no property `{property}`"));
        let hint = hint.unwrap_or("write a name that follows `prop` in the spec".into());
        self.refuse(error.label(property.span, "").hint(hint))
    }

    /// The first operand is the receiver.
    pub(super) fn method(&mut self, name: &Name, operands: &[ast::Expr]) -> Option<Expr> {
        use Type::{Int, Str};
        let (ty, op, parameters) = match (name.text.as_str(), operands.len()) {
            ("length", 1) => (Int, Op::Length, [Str; 3]),
            ("substring", 2 | 3) => (Str, Op::Substring, [Str, Int, Int]),
            ("indexOf", 2 | 3) => (Int, Op::IndexOf, [Str, Str, Int]),
            _ => {
                self.expressions(operands);
                return self.refuse(bad_call(name, "method", &METHODS));
            }
        };
        let mut operands =
            all(operands.iter().zip(parameters).map(|(it, ty)| self.expect(it, ty)))?;
        if op == Op::IndexOf {
            operands.resize(3, Constant::Int(0).into());
        }
        Some(Expr::new(ty, op, operands))
    }
}

fn bad_call(name: &Name, noun: &str, usages: &Usages) -> Diagnostic {
    let names = || usages.iter().map(|(name, _)| *name);
    let (message, hint) = match usages.iter().find(|(known, _)| *known == name.text) {
        Some((_, usage)) => (format!("`{name}` has the wrong arguments"), format!("write {usage}")),
        None => {
            let list = || format!("the {noun}s are `{}`", names().join("`, `"));
            (
                format!("there is no {noun} `{name}`"),
                did_you_mean(&name.text, names()).unwrap_or_else(list),
            )
        }
    };
    Diagnostic::error(message).label(name.span, "").hint(hint)
}
