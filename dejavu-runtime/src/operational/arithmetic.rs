//! Arithmetic that fails where it would wrap, or give an infinity or NaN.

use super::fault::Fault;

/// `int`, `float` and `double`. An operation gives `None` for an overflow.
pub trait Arithmetic: Copy + PartialOrd + Default {
    const PLUS: Operation<Self>;
    const MINUS: Operation<Self>;
    const TIMES: Operation<Self>;
    const OVER: Operation<Self>;
    const MODULO: Operation<Self>;
}

type Operation<T> = fn(T, T) -> Option<T>;

/// `float` and `double`.
pub trait Real: Arithmetic + Into<f64> {
    fn nearest(value: f64) -> Self;
}

impl Arithmetic for i64 {
    const PLUS: Operation<Self> = Self::checked_add;
    const MINUS: Operation<Self> = Self::checked_sub;
    const TIMES: Operation<Self> = Self::checked_mul;
    const OVER: Operation<Self> = Self::checked_div;
    const MODULO: Operation<Self> = |left, right| Some(left.wrapping_rem(right));
}

macro_rules! real {
    ($($kind:ty),*) => {$(
        impl Arithmetic for $kind {
            const PLUS: Operation<Self> = |left, right| finite(left + right);
            const MINUS: Operation<Self> = |left, right| finite(left - right);
            const TIMES: Operation<Self> = |left, right| finite(left * right);
            const OVER: Operation<Self> = |left, right| finite(left / right);
            const MODULO: Operation<Self> = |left, right| finite(left % right);
        }

        impl Real for $kind {
            #[inline]
            fn nearest(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}

real!(f32, f64);

#[inline]
pub(super) fn finite<T: Real>(value: T) -> Option<T> {
    value.into().is_finite().then_some(value)
}

#[inline]
fn nonzero<T: Arithmetic>(divisor: T) -> Result<T, Fault> {
    if divisor == T::default() { Err(Fault::DivisionByZero) } else { Ok(divisor) }
}

#[inline]
pub fn add<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    T::PLUS(left, right).ok_or(Fault::Overflow)
}

#[inline]
pub fn subtract<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    T::MINUS(left, right).ok_or(Fault::Overflow)
}

#[inline]
pub fn multiply<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    T::TIMES(left, right).ok_or(Fault::Overflow)
}

/// Integers are rounded towards zero.
#[inline]
pub fn divide<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    T::OVER(left, nonzero(right)?).ok_or(Fault::Overflow)
}

/// The result has the sign of `left`.
#[inline]
pub fn remainder<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    T::MODULO(left, nonzero(right)?).ok_or(Fault::Overflow)
}

#[inline]
pub fn negate<T: Arithmetic>(value: T) -> Result<T, Fault> {
    subtract(T::default(), value)
}

#[inline]
pub fn abs<T: Arithmetic>(value: T) -> Result<T, Fault> {
    if value < T::default() { negate(value) } else { Ok(value) }
}

#[inline]
pub fn power<T: Real>(base: T, exponent: f64) -> Result<T, Fault> {
    let base: f64 = base.into();
    // An optimiser makes these changes to a constant exponent, and the interpreter must agree.
    let result = match exponent {
        ..0.0 if base == 0.0 => return Err(Fault::DivisionByZero),
        2.0 => base * base,
        0.5 => base.sqrt(),
        -1.0 => base.recip(),
        _ => std::hint::black_box(base).powf(exponent),
    };
    finite(T::nearest(result)).ok_or(if result.is_nan() { Fault::NotReal } else { Fault::Overflow })
}
