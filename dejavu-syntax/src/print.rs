//! Prints formulas on one line, with the fewest parentheses that parse back to the same tree.

use crate::ast::{Bound, Formula, FormulaKind, Head, Level, Name, Stage, Term};
use crate::parse::is_number;
use crate::render::steers_display;
use std::fmt::{self, Display, Formatter, Write};

impl<S: Stage> Formula<S> {
    /// The text of this formula without its operands: `&`, `P[<=5]`, `Forall x`, or a whole atom.
    pub fn operator(&self) -> String {
        let symbol = self.kind.notation().symbol;
        match &self.kind {
            FormulaKind::Call { callee, arguments } => application(callee, arguments),
            FormulaKind::Compare { left, right, .. } => format!("{left} {symbol} {right}"),
            FormulaKind::Quantified { variable, .. } => format!("{symbol} {variable}"),
            _ => self.bound().map_or_else(|| symbol.into(), |bound| format!("{symbol}{bound}")),
        }
    }

    /// This formula's level, and the levels that its first and its later operands need.
    fn levels(&self) -> (Level, Level, Level) {
        use Level::*;
        match self.kind.notation().level {
            Implies => (Implies, Or, Or),
            Iff => (Iff, Iff, Or),
            Or => (Or, And, And),
            And => (And, Since, Since),
            _ if matches!(self.kind, FormulaKind::Quantified { .. }) => (Unary, Implies, Implies),
            level @ (Since | Unary) => (level, Unary, Unary),
        }
    }

    /// The text, with `…` for the operators that are more than `depth` levels down.
    pub fn to_depth(&self, depth: usize) -> String {
        self.shown(depth).to_string()
    }

    fn shown(&self, depth: usize) -> impl Display {
        fmt::from_fn(move |f| self.write(f, (Level::Implies, depth), true))
    }

    /// `last` says that nothing follows which a quantifier would take into its body.
    fn write(
        &self,
        f: &mut Formatter<'_>,
        (needed, depth): (Level, usize),
        last: bool,
    ) -> fmt::Result {
        let (level, first_level, later_level) = self.levels();
        if depth == 0 && !self.operands().is_empty() {
            return f.write_str("…");
        } else if level < needed || (!last && matches!(self.kind, FormulaKind::Quantified { .. })) {
            return write!(f, "({})", self.shown(depth));
        }
        let depth = depth.saturating_sub(1);
        match (&self.kind, &self.operands()[..]) {
            (FormulaKind::Interval { start, end }, _) => {
                write!(f, "[{}, {})", start.shown(depth), end.shown(depth))
            }
            (_, []) => f.write_str(&self.operator()),
            (kind, [body]) => {
                f.write_str(&self.operator())?;
                f.write_str(match kind {
                    FormulaKind::Not(_) => "",
                    FormulaKind::Quantified { .. } => " . ",
                    _ => " ",
                })?;
                body.write(f, (first_level, depth), last)
            }
            (_, [first, later @ ..]) => {
                first.write(f, (first_level, depth), false)?;
                later.iter().enumerate().try_for_each(|(at, operand)| {
                    write!(f, " {} ", self.operator())?;
                    operand.write(f, (later_level, depth), last && at + 1 == later.len())
                })
            }
        }
    }
}

fn application(name: &impl Display, arguments: &[impl Display]) -> String {
    let arguments: Vec<_> = arguments.iter().map(ToString::to_string).collect();
    if arguments.is_empty() {
        name.to_string()
    } else {
        format!("{name}({})", arguments.join(", "))
    }
}

impl<S: Stage> Display for Formula<S> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.shown(usize::MAX).fmt(f)
    }
}

impl Display for Head {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&application(&self.name, &self.parameters))
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<S: Stage> Display for Term<S> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => name.fmt(f),
            Self::Constant { text, .. } if is_number(text) => f.write_str(text),
            Self::Constant { text, .. } => {
                serde_json::Value::from(text.as_str()).to_string().chars().try_for_each(|c| {
                    if steers_display(c) {
                        write!(f, "\\u{:04x}", c as u32)
                    } else {
                        f.write_char(c)
                    }
                })
            }
        }
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(length) => write!(f, "[<={length}]"),
            Self::MoreThan(length) => write!(f, "[>{length}]"),
        }
    }
}
