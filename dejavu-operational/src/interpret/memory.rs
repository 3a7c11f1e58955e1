//! Where the interpreter keeps values: in a bank for each type, so that none needs a tag.

use crate::program::{Constant, LocalId, Program, Variable, VariableId};
use dejavu_runtime::Text;
use dejavu_runtime::operational::{self as op, PerKey, Scalar};

#[derive(Clone, Debug, Default)]
pub struct Memory {
    ints: Bank<i64>,
    floats: Bank<f32>,
    doubles: Bank<f64>,
    bools: Bank<bool>,
    texts: Bank<Text>,
}

/// Each list is indexed by id, and has unused places for the ids of other types.
#[derive(Clone, Debug, Default)]
pub struct Bank<T> {
    /// Of the clause that is running. Its `str` parameters are not copied here.
    pub locals: Vec<T>,
    pub variables: Vec<T>,
    pub tables: Vec<PerKey<T>>,
}

/// Evaluates `$body` with `$kind` standing for the Rust type of a [`Type`](crate::program::Type).
macro_rules! by_type {
    ($ty:expr, $kind:ident => $body:expr) => {
        by_type!($ty, $kind => $body; Int i64, Float f32, Double f64, Bool bool, Str Text)
    };
    ($ty:expr, $kind:ident => $body:expr; $($variant:ident $rust:ty),*) => {
        match $ty {
            $(crate::program::Type::$variant => {
                type $kind = $rust;
                $body
            })*
        }
    };
}
pub(super) use by_type;

pub trait Stored: Scalar {
    const IS_TEXT: bool;

    fn bank(memory: &Memory) -> &Bank<Self>;

    fn bank_mut(memory: &mut Memory) -> &mut Bank<Self>;

    /// `constant` is of this type.
    fn of(constant: &Constant) -> Self;

    #[inline]
    fn local(memory: &Memory, values: &[&str], id: LocalId) -> Self {
        match values.get(id) {
            Some(text) if Self::IS_TEXT => Self::parse(op::trim(text)).unwrap_or_default(),
            _ => Self::bank(memory).locals[id].clone(),
        }
    }
}

macro_rules! stored {
    ($($kind:ty: $field:ident $variant:ident $is_text:literal),*) => {$(
        impl Stored for $kind {
            const IS_TEXT: bool = $is_text;

            #[inline]
            fn bank(memory: &Memory) -> &Bank<Self> {
                &memory.$field
            }

            #[inline]
            fn bank_mut(memory: &mut Memory) -> &mut Bank<Self> {
                &mut memory.$field
            }

            #[inline]
            fn of(constant: &Constant) -> Self {
                if let Constant::$variant(value) = constant { value.clone() } else { Self::default() }
            }
        }
    )*};
}

stored!(
    i64: ints Int false,
    f32: floats Float false,
    f64: doubles Double false,
    bool: bools Bool false,
    Text: texts Str true
);

impl Memory {
    pub fn new(program: &Program) -> Self {
        let mut memory = Self::default();
        for (id, local) in program.clauses.iter().flat_map(|it| it.locals.iter().enumerate()) {
            by_type!(local.ty, T => _ = place(&mut T::bank_mut(&mut memory).locals, id));
        }
        for (id, Variable { keys, initial, .. }) in program.kept() {
            by_type!(initial.ty(), T => match (T::bank_mut(&mut memory), keys) {
                (bank, 0) => *place(&mut bank.variables, id) = T::of(initial),
                (bank, _) => *place(&mut bank.tables, id) = PerKey::new(T::of(initial)),
            });
        }
        memory
    }

    pub fn get(&self, id: VariableId, variable: &Variable) -> &dyn op::Variable {
        by_type!(variable.initial.ty(), T => match variable.keys {
            0 => &T::bank(self).variables[id],
            _ => &T::bank(self).tables[id],
        })
    }

    pub fn get_mut(&mut self, id: VariableId, variable: &Variable) -> &mut dyn op::Variable {
        by_type!(variable.initial.ty(), T => match variable.keys {
            0 => &mut T::bank_mut(self).variables[id],
            _ => &mut T::bank_mut(self).tables[id],
        })
    }
}

/// Grows `list` to have the position `id`.
fn place<T: Default>(list: &mut Vec<T>, id: usize) -> &mut T {
    list.resize_with(list.len().max(id + 1), T::default);
    &mut list[id]
}
