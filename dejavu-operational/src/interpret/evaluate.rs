//! The value of an expression. Operands are computed from left to right, as in generated code.

use super::memory::{Memory, Stored, by_type};
use crate::ast::{Arithmetic, Comparison, Logic};
use crate::program::{Constant, Expr, LocalId, Op, Type, VariableId};
use dejavu_runtime::Text;
use dejavu_runtime::operational::{self as op, Fault, Shown};
use dejavu_runtime::phase::Next;
use smallvec::SmallVec;
use std::cmp::Ordering;

type Result<T> = std::result::Result<T, Fault>;

/// What an expression can read.
pub struct Frame<'a, 'n> {
    pub memory: &'a Memory,
    /// One for each parameter.
    pub values: &'a [&'a str],
    pub next: &'n dyn Next,
}

pub trait Evaluate: Stored {
    /// Computes the operations that only some types have.
    fn compute<'a>(frame: &Frame<'a, '_>, expr: &'a Expr) -> Result<Self>;
}

impl<'a> Frame<'a, '_> {
    /// `T` is the type of `expr`. Leaves are most of an expression, and cost no call.
    #[inline(always)]
    pub fn value<T: Evaluate>(&self, expr: &'a Expr) -> Result<T> {
        match &expr.op {
            Op::Local(id) => Ok(T::local(self.memory, self.values, *id)),
            Op::Constant(constant) => Ok(T::of(constant)),
            Op::Variable(id) => Ok(T::bank(self.memory).variables[*id].clone()),
            _ => self.inner(expr),
        }
    }

    #[inline(never)]
    fn inner<T: Evaluate>(&self, expr: &'a Expr) -> Result<T> {
        match (&expr.op, &expr.operands[..]) {
            (Op::If, [condition, then, otherwise]) => {
                self.value(if self.value(condition)? { then } else { otherwise })
            }
            (Op::Entry(id, writes), [key]) => self.entry(*id, writes, key),
            _ => T::compute(self, expr),
        }
    }

    /// The value of an expression of type `str`, with no copy of text that exists.
    #[inline(always)]
    pub fn text(&self, expr: &'a Expr) -> Result<Shown<'a>> {
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Local(id), _) => Shown::Borrowed(self.local_text(*id)),
            (Op::Constant(Constant::Str(text)), _) => Shown::Borrowed(text),
            (Op::Respell(id), _) => {
                op::respell(i64::bank(self.memory).locals[*id], self.values[*id])
            }
            (Op::Convert, [truth @ Expr { ty: Type::Bool, .. }]) => {
                Shown::Borrowed(op::truth(self.value(truth)?))
            }
            _ => Shown::Owned(self.value(expr)?),
        })
    }

    #[inline]
    fn local_text(&self, id: LocalId) -> &'a str {
        self.values.get(id).map_or_else(|| &*Text::bank(self.memory).locals[id], |it| op::trim(it))
    }

    #[inline(never)]
    fn entry<T: Evaluate>(
        &self,
        id: VariableId,
        writes: &[(LocalId, LocalId)],
        key: &'a Expr,
    ) -> Result<T> {
        let (table, key) = (&T::bank(self.memory).tables[id], self.text(key)?);
        if writes.is_empty() {
            return Ok(table.get(&key).clone());
        }
        let write =
            |&(key, value)| (self.local_text(key), T::local(self.memory, self.values, value));
        Ok(table.get_after(&writes.iter().map(write).collect::<SmallVec<[_; 4]>>(), &key))
    }

    #[inline(always)]
    fn arithmetic<T: Evaluate + op::Arithmetic>(&self, expr: &'a Expr) -> Result<T> {
        let left = self.value(&expr.operands[0])?;
        let Op::Arithmetic(arithmetic) = expr.op else {
            return if matches!(expr.op, Op::Abs) { op::abs(left) } else { op::negate(left) };
        };
        let right = self.value(&expr.operands[1])?;
        match arithmetic {
            Arithmetic::Add => op::add(left, right),
            Arithmetic::Subtract => op::subtract(left, right),
            Arithmetic::Multiply => op::multiply(left, right),
            Arithmetic::Divide => op::divide(left, right),
            Arithmetic::Remainder => op::remainder(left, right),
        }
    }

    #[inline(always)]
    fn order(&self, left: &'a Expr, right: &'a Expr) -> Result<Option<Ordering>> {
        match left.ty {
            Type::Int => Ok(self.value::<i64>(left)?.partial_cmp(&self.value(right)?)),
            _ => self.any_order(left, right),
        }
    }

    #[inline(never)]
    fn any_order(&self, left: &'a Expr, right: &'a Expr) -> Result<Option<Ordering>> {
        Ok(match left.ty {
            Type::Str => (*self.text(left)?).partial_cmp(&*self.text(right)?),
            ty => by_type!(ty, T => self.value::<T>(left)?.partial_cmp(&self.value::<T>(right)?)),
        })
    }

    #[inline(never)]
    fn is_in<T: Evaluate>(&self, operands: &'a [Expr]) -> Result<bool> {
        let value: T = self.value(&operands[0])?;
        operands[1..]
            .iter()
            .try_fold(false, |found, it| Ok(found | (self.value::<T>(it)? == value)))
    }
}

impl Evaluate for i64 {
    #[inline]
    fn compute<'a>(frame: &Frame<'a, '_>, expr: &'a Expr) -> Result<Self> {
        match (&expr.op, &expr.operands[..]) {
            (Op::BitXor, [left, right]) => {
                Ok(frame.value::<Self>(left)? ^ frame.value::<Self>(right)?)
            }
            (Op::Length, [text]) => Ok(op::length(&frame.text(text)?)),
            (Op::IndexOf, [text, part, from]) => {
                Ok(op::index_of(&frame.text(text)?, &frame.text(part)?, frame.value(from)?))
            }
            _ => frame.arithmetic(expr),
        }
    }
}

impl Evaluate for f32 {
    #[inline]
    fn compute<'a>(frame: &Frame<'a, '_>, expr: &'a Expr) -> Result<Self> {
        match (&expr.op, &expr.operands[..]) {
            (Op::Convert, [whole]) => Ok(frame.value::<i64>(whole)? as Self),
            (Op::Power, [base, exponent]) => op::power(frame.value(base)?, frame.value(exponent)?),
            _ => frame.arithmetic(expr),
        }
    }
}

impl Evaluate for f64 {
    #[inline]
    fn compute<'a>(frame: &Frame<'a, '_>, expr: &'a Expr) -> Result<Self> {
        match (&expr.op, &expr.operands[..]) {
            (Op::Convert, [whole @ Expr { ty: Type::Int, .. }]) => {
                Ok(frame.value::<i64>(whole)? as Self)
            }
            (Op::Convert, [float]) => Ok(frame.value::<f32>(float)?.into()),
            (Op::Power, [base, exponent]) => op::power(frame.value(base)?, frame.value(exponent)?),
            _ => frame.arithmetic(expr),
        }
    }
}

impl Evaluate for bool {
    #[inline]
    fn compute<'a>(frame: &Frame<'a, '_>, expr: &'a Expr) -> Result<Self> {
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Compare(comparison), [left, right]) => {
                frame.order(left, right)?.is_some_and(|order| match comparison {
                    Comparison::Equal => order.is_eq(),
                    Comparison::Unequal => order.is_ne(),
                    Comparison::Less => order.is_lt(),
                    Comparison::AtMost => order.is_le(),
                    Comparison::Greater => order.is_gt(),
                    Comparison::AtLeast => order.is_ge(),
                })
            }
            (Op::Logic(logic), [left, right]) => match (logic, frame.value::<Self>(left)?) {
                (Logic::And, false) => false,
                (Logic::Or, true) | (Logic::Implies, false) => true,
                (Logic::Xor, true) | (Logic::Iff, false) => !frame.value::<Self>(right)?,
                _ => frame.value(right)?,
            },
            (Op::Not, [operand]) => !frame.value::<Self>(operand)?,
            (Op::LastEval(property), _) => op::last_eval(frame.next, property)?,
            (_, operands) => by_type!(operands[0].ty, T => frame.is_in::<T>(operands)?),
        })
    }
}

impl Evaluate for Text {
    fn compute<'a>(frame: &Frame<'a, '_>, expr: &'a Expr) -> Result<Self> {
        match (&expr.op, &expr.operands[..]) {
            (Op::Convert, [value]) => {
                by_type!(value.ty, T => frame.value::<T>(value).map(op::show))
            }
            (Op::Concat, [left, right]) => op::concat(&frame.text(left)?, &frame.text(right)?),
            (Op::Substring, [text, start, end @ ..]) => {
                let (text, start) = (frame.text(text)?, frame.value(start)?);
                op::substring(&text, start, end.first().map(|end| frame.value(end)).transpose()?)
            }
            (_, parts) => {
                let parts = parts.iter().map(|part| frame.text(part));
                let parts = parts.collect::<Result<SmallVec<[_; 4]>>>()?;
                Ok(op::key(&parts.iter().map(|part| &**part).collect::<SmallVec<[_; 4]>>()))
            }
        }
    }
}
