//! Random formulas over the whole grammar. Each is written as a `unary`, so it fits anywhere.

use super::{EVENTS, chance, pick};
use crate::draft::{call, mentions, quantify};
use fastrand::Rng;

/// Macros, rules and properties share these names, which invites capture.
const VARIABLES: [&str; 4] = ["x", "y", "z", "n"];
const NUMBERS: [&str; 7] = ["1", "2", "2", "3", "\"2\"", "2.0", "0.5"];

pub struct Writer {
    pub rng: Rng,
    pub width: usize,
    pub callables: Vec<Callable>,
    /// Each spec keeps to a part of the logic, so that the other parts do not hide its faults.
    pub timed: bool,
    pub ordered: bool,
    daring: bool,
    /// Earlier subformulas, to use again.
    written: Vec<String>,
}

/// A macro or rule.
#[derive(Clone)]
pub struct Callable {
    pub name: String,
    pub arity: usize,
    pub calls_rule: bool,
}

#[derive(Clone)]
pub struct Scope {
    pub variables: Vec<String>,
    /// The variables that have a guard here.
    pub guarded: Vec<String>,
    /// This is in a rule, and not under `@`.
    pub needs_previous: bool,
}

impl Scope {
    pub fn of(count: usize) -> Self {
        let variables = VARIABLES[..count].iter().map(|&name| name.to_owned()).collect();
        Self { variables, guarded: Vec::new(), needs_previous: false }
    }

    /// A new variable, and the scope that has it.
    pub fn extended(&self) -> (String, Self) {
        let variables = Self::of(self.variables.len() + 1).variables;
        (VARIABLES[self.variables.len()].to_owned(), Self { variables, ..self.clone() })
    }

    /// This scope, next to a formula that fixes the variables in it.
    pub fn guarded_by(&self, guard: &str) -> Self {
        let mut scope = self.clone();
        scope.guarded.extend(self.variables.iter().filter(|v| mentions(guard, v)).cloned());
        scope
    }

    pub fn under_previous(&self) -> Self {
        Self { needs_previous: false, ..self.clone() }
    }
}

impl Writer {
    pub fn new(mut rng: Rng, width: usize, daring: bool) -> Self {
        let (timed, ordered) = (chance(&mut rng, 35), chance(&mut rng, 35));
        let daring = daring && ordered && width < 4 && chance(&mut rng, 15);
        Self { rng, width, callables: vec![], timed, ordered, daring, written: vec![] }
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        chance(&mut self.rng, percent)
    }

    pub fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        pick(&mut self.rng, choices)
    }

    pub fn has_room(&self, scope: &Scope) -> bool {
        scope.variables.len() < self.width
    }

    pub fn wild(&mut self, scope: &Scope, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(scope) };
        let formula = match self.rng.usize(..24) {
            0 | 1 => format!("!{}", self.wild(scope, depth)),
            2..5 => format!("@ {}", self.wild(&scope.under_previous(), depth)),
            5..8 => format!(
                "{}{} {}",
                self.one_of(&["P", "P", "H"]),
                self.bound(),
                self.wild(scope, depth)
            ),
            8..13 => {
                let operator = self.one_of(&[" & ", " & ", " | ", " | ", " -> ", " <-> "]);
                let count = if operator.len() == 3 && self.chance(20) { 3 } else { 2 };
                let operands: Vec<_> = (0..count).map(|_| self.wild(scope, depth)).collect();
                format!("({})", operands.join(operator))
            }
            13..16 => {
                format!(
                    "({} {} {})",
                    self.wild(scope, depth),
                    self.since(),
                    self.wild(scope, depth)
                )
            }
            16 => format!("[{}, {})", self.wild(scope, depth), self.wild(scope, depth)),
            17..21 if self.has_room(scope) => {
                let keyword = self.one_of(&["Exists", "Forall", "exists", "forall"]);
                self.quantified(keyword, scope, |writer, scope| writer.wild(scope, depth + 1))
            }
            21 | 22 => self.guarded(scope, |writer, scope| writer.wild(scope, depth)),
            _ => self.leaf(scope),
        };
        self.remember(formula)
    }

    pub fn remember(&mut self, formula: String) -> String {
        let is_local = self.callables.iter().any(|c| c.calls_rule && mentions(&formula, &c.name));
        if !is_local && !formula.contains(" . ") {
            self.written.push(formula.clone());
        }
        formula
    }

    pub fn quantified(
        &mut self,
        keyword: &str,
        scope: &Scope,
        body: impl FnOnce(&mut Self, &Scope) -> String,
    ) -> String {
        let (variable, mut inner) = scope.extended();
        if keyword.starts_with(char::is_lowercase) {
            inner.guarded.push(variable.clone());
        }
        quantify(keyword, &variable, body(self, &inner))
    }

    /// A formula under one of the kinds of guard.
    pub fn guarded(
        &mut self,
        scope: &Scope,
        body: impl FnOnce(&mut Self, &Scope) -> String,
    ) -> String {
        let atom = self.atom(scope);
        let guard = match self.rng.usize(..10) {
            0 => format!("@ {atom}"),
            1 => format!("P{} {atom}", self.bound()),
            2 => format!("@ P {atom}"),
            3 => format!("(!{} {} {atom})", self.atom(scope), self.since()),
            4 => format!("({atom} | @ {atom})"),
            5 => format!("!({atom} -> {})", self.atom(scope)),
            6 | 7 if self.daring && self.has_room(scope) => {
                format!("P {}", self.quantified("Exists", scope, Self::atom))
            }
            _ => atom.clone(),
        };
        let body = body(self, &scope.guarded_by(&atom));
        match self.rng.usize(..7) {
            0 | 1 => format!("({guard} & {body})"),
            2 => format!("({body} & {guard})"),
            3 => format!("({body} | !{guard})"),
            4 => format!("({body} -> !{guard})"),
            _ => format!("({guard} -> {body})"),
        }
    }

    pub fn leaf(&mut self, scope: &Scope) -> String {
        let special = match self.rng.usize(..40) {
            0 => Some(self.one_of(&["true", "false"]).to_owned()),
            1..5 => self.equality(scope),
            5..8 => self.repeat(scope),
            8..18 => self.any_call(scope),
            18..32 => self.ordering(scope),
            _ => None,
        };
        special.unwrap_or_else(|| self.atom(scope))
    }

    /// An event atom, more often than not with the innermost variable.
    pub fn atom(&mut self, scope: &Scope) -> String {
        let most = scope.variables.len() + usize::from(self.chance(25));
        let least = usize::from(most > 0 && self.chance(85));
        let fitting = EVENTS.into_iter().filter(|(_, arity)| (least..=most).contains(arity));
        let (name, arity) = pick(&mut self.rng, &fitting.collect::<Vec<_>>());
        let mut arguments = self.arguments(scope, arity);
        if arity > 0 && self.chance(2) {
            arguments[0] = self.one_of(&["\"k\"", "\"True\""]).to_owned();
        }
        call(name, &arguments)
    }

    /// An event atom with exactly these variables, as far as an event has room for them.
    pub fn atom_over(&mut self, variables: &[String]) -> String {
        let mut arguments = variables[variables.len().saturating_sub(3)..].to_vec();
        if self.chance(20) {
            self.rng.shuffle(&mut arguments);
        }
        let fitting = EVENTS.into_iter().filter(|(_, arity)| *arity == arguments.len());
        call(pick(&mut self.rng, &fitting.collect::<Vec<_>>()).0, &arguments)
    }

    /// Mostly distinct variables, with some repeats and constants.
    pub fn arguments(&mut self, scope: &Scope, count: usize) -> Vec<String> {
        let mut unused = scope.variables.clone();
        if self.rng.bool() {
            self.rng.shuffle(&mut unused);
        }
        let argument = |_| match unused.pop() {
            Some(variable) if self.chance(88) => variable,
            _ if !scope.variables.is_empty() && self.rng.bool() => {
                pick(&mut self.rng, &scope.variables)
            }
            _ => self.one_of(&NUMBERS).to_owned(),
        };
        (0..count).map(argument).rev().collect()
    }

    pub fn any_call(&mut self, scope: &Scope) -> Option<String> {
        let callable = self.rng.choice(&self.callables)?.clone();
        let text = call(&callable.name, &self.arguments(scope, callable.arity));
        Some(if callable.calls_rule && scope.needs_previous { format!("@ {text}") } else { text })
    }

    pub fn equality(&mut self, scope: &Scope) -> Option<String> {
        let text = self.chance(15).then_some("\"k\"");
        self.comparison(&scope.variables, &["=", "!="], text)
    }

    pub fn ordering(&mut self, scope: &Scope) -> Option<String> {
        let variables = if self.daring { &scope.variables } else { &scope.guarded };
        self.ordered.then(|| self.comparison(variables, &["<", "<=", ">=", ">"], None))?
    }

    fn comparison(
        &mut self,
        variables: &[String],
        operators: &[&'static str],
        constant: Option<&str>,
    ) -> Option<String> {
        let left = self.rng.choice(variables)?;
        let others: Vec<_> = variables.iter().filter(|v| *v != left || self.chance(3)).collect();
        let right = match self.rng.choice(others) {
            Some(other) if self.chance(75) => other,
            _ => constant.unwrap_or_else(|| self.one_of(&NUMBERS)),
        };
        Some(format!("{left} {} {right}", self.one_of(operators)))
    }

    fn repeat(&mut self, scope: &Scope) -> Option<String> {
        let earlier = self.rng.choice(&self.written)?;
        let out_of_scope = &VARIABLES[scope.variables.len()..];
        out_of_scope.iter().all(|name| !mentions(earlier, name)).then(|| earlier.clone())
    }

    pub fn bound(&mut self) -> String {
        if !self.timed || self.chance(35) {
            return String::new();
        }
        format!("[{}{}]", self.one_of(&["<=", "<=", ">"]), self.limit())
    }

    pub fn since(&mut self) -> String {
        if self.timed && self.chance(25) {
            return format!("Z[<={}]", self.limit());
        }
        format!("S{}", self.bound())
    }

    fn limit(&mut self) -> u64 {
        pick(&mut self.rng, &[0, 1, 2, 2, 3, 5, 12])
    }

    /// Adds an atom for the parameters that `body` lacks.
    pub fn using_all(&mut self, scope: &Scope, body: String) -> String {
        let unused = scope.variables.iter().filter(|variable| !mentions(&body, variable));
        let unused: Vec<_> = unused.cloned().collect();
        if unused.is_empty() {
            return body;
        }
        format!("({body} {}{})", self.one_of(&["| ", "& !", "& P "]), self.atom_over(&unused))
    }
}
