//! Arithmetic that fails where it would wrap, or give an infinity or NaN.

use super::fault::Fault;

/// `int`, `float` and `double`. `None` is an overflow.
pub trait Arithmetic: Copy + PartialOrd + Default {
    fn plus(self, other: Self) -> Option<Self>;
    fn minus(self, other: Self) -> Option<Self>;
    fn times(self, other: Self) -> Option<Self>;
    fn over(self, divisor: Self) -> Option<Self>;
    fn modulo(self, divisor: Self) -> Option<Self>;
}

/// `float` and `double`.
pub trait Real: Arithmetic + Into<f64> {
    fn nearest(value: f64) -> Self;
}

impl Arithmetic for i64 {
    #[inline]
    fn plus(self, other: Self) -> Option<Self> {
        self.checked_add(other)
    }

    #[inline]
    fn minus(self, other: Self) -> Option<Self> {
        self.checked_sub(other)
    }

    #[inline]
    fn times(self, other: Self) -> Option<Self> {
        self.checked_mul(other)
    }

    #[inline]
    fn over(self, divisor: Self) -> Option<Self> {
        self.checked_div(divisor)
    }

    #[inline]
    fn modulo(self, divisor: Self) -> Option<Self> {
        Some(self.wrapping_rem(divisor))
    }
}

macro_rules! real {
    ($($kind:ty),*) => {$(
        impl Arithmetic for $kind {
            #[inline]
            fn plus(self, other: Self) -> Option<Self> {
                finite(self + other)
            }

            #[inline]
            fn minus(self, other: Self) -> Option<Self> {
                finite(self - other)
            }

            #[inline]
            fn times(self, other: Self) -> Option<Self> {
                finite(self * other)
            }

            #[inline]
            fn over(self, divisor: Self) -> Option<Self> {
                finite(self / divisor)
            }

            #[inline]
            fn modulo(self, divisor: Self) -> Option<Self> {
                finite(self % divisor)
            }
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
    left.plus(right).ok_or(Fault::Overflow)
}

#[inline]
pub fn subtract<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    left.minus(right).ok_or(Fault::Overflow)
}

#[inline]
pub fn multiply<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    left.times(right).ok_or(Fault::Overflow)
}

/// Integers are rounded towards zero.
#[inline]
pub fn divide<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    left.over(nonzero(right)?).ok_or(Fault::Overflow)
}

/// The result has the sign of `left`.
#[inline]
pub fn remainder<T: Arithmetic>(left: T, right: T) -> Result<T, Fault> {
    left.modulo(nonzero(right)?).ok_or(Fault::Overflow)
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
