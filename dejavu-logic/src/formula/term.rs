//! What atoms are about.

use dejavu_runtime::Text;

/// A variable. Each quantifier and each parameter list has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(usize);

impl Variable {
    pub(super) fn nth(position: usize) -> Self {
        Self(position)
    }

    /// In a canonical formula, the number of variables that appear before this one.
    pub fn position(self) -> usize {
        self.0
    }
}

/// The names that the spec gives to variables.
#[derive(Clone, Debug, Default)]
pub struct Variables(
    /// `None` is a variable of the planner's own, which holds the number of an event.
    Vec<Option<Text>>,
);

impl Variables {
    pub fn add(&mut self, name: &str) -> Variable {
        self.push(Some(name.into()))
    }

    pub fn add_step(&mut self) -> Variable {
        self.push(None)
    }

    /// A new variable with the name of `original`.
    pub fn copy(&mut self, original: Variable) -> Variable {
        self.push(self.0[original.0].clone())
    }

    fn push(&mut self, name: Option<Text>) -> Variable {
        self.0.push(name);
        Variable(self.0.len() - 1)
    }

    pub fn name(&self, variable: Variable) -> &str {
        self.0[variable.0].as_deref().unwrap_or("at")
    }

    pub fn is_step(&self, variable: Variable) -> bool {
        self.0[variable.0].is_none()
    }
}

/// Of two equal terms, the lesser is the one known sooner, and replaces the other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// A value that no trace shows. Two of them are equal if their numbers are.
    Unseen(Variable),
    Constant(Text),
    /// A value of the current event, by position.
    Argument(usize),
    /// The number of the current event.
    Step,
    Variable(Variable),
}

impl Term {
    pub fn variable(&self) -> Option<Variable> {
        if let Self::Variable(variable) = self { Some(*variable) } else { None }
    }

    pub fn is_unseen(&self) -> bool {
        matches!(self, Self::Unseen(_))
    }

    pub fn all(variables: &[Variable]) -> Vec<Self> {
        variables.iter().copied().map(Self::Variable).collect()
    }
}

impl From<Variable> for Term {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}
