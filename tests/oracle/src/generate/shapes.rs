//! Random formulas in the shapes that people write, whose verdicts change more often than those of
//! wild ones, and which take the planner's fast paths.

use super::formulas::{Callable, Scope, Writer};
use super::pick;
use crate::draft::{call, quantify};

impl Writer {
    pub fn property(&mut self, has_rules: bool) -> String {
        let count = pick(&mut self.rng, &[1, 1, 1, 2, 2, 2, 3, 4]).min(self.width);
        let count = if self.chance(6) { 0 } else { count };
        let keywords: &[_] = match self.rng.usize(..10) {
            0 => &["Exists", "exists", "Forall", "forall"],
            1 | 2 => &["Forall", "forall"],
            _ => &["Forall"],
        };
        self.closed(&Scope::of(0), count, keywords, has_rules)
    }

    fn closed(
        &mut self,
        scope: &Scope,
        count: usize,
        keywords: &[&'static str],
        has_rules: bool,
    ) -> String {
        if scope.variables.len() == count {
            return self.matrix(scope, has_rules);
        }
        let keyword = self.one_of(keywords);
        self.quantified(keyword, scope, |w, scope| w.closed(scope, count, keywords, has_rules))
    }

    /// What stands under the outer quantifiers.
    fn matrix(&mut self, scope: &Scope, has_rules: bool) -> String {
        let demand = |writer: &mut Self, scope: &Scope| {
            let call = has_rules.then(|| writer.any_call(scope)).flatten();
            let demand = call.unwrap_or_else(|| writer.condition(scope, 2));
            format!("{}{demand}", writer.one_of(&["", "", "", "!", "@ ", "!@ "]))
        };
        let trigger = self.trigger(scope);
        let triggered = scope.guarded_by(&trigger);
        match self.rng.usize(..20) {
            0..3 if !has_rules => self.wild(scope, 3),
            3..5 => format!("({trigger} -> {})", self.wild(&triggered, 3)),
            5..8 => format!("({} -> {})", self.state(scope, 1), demand(self, scope)),
            8 => format!("!({} & {})", self.state(scope, 1), demand(self, scope)),
            9 | 10 => {
                format!("(({trigger} & {}) -> {})", self.state(scope, 1), demand(self, &triggered))
            }
            11..16 if self.ordered => format!("({trigger} -> {})", self.extremum(&triggered)),
            _ => format!("({trigger} -> {})", demand(self, &triggered)),
        }
    }

    fn trigger(&mut self, scope: &Scope) -> String {
        if self.chance(60) { self.atom_over(&scope.variables) } else { self.atom(scope) }
    }

    /// A Boolean combination of stored relations.
    fn condition(&mut self, scope: &Scope, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.state(scope, 1) };
        match self.rng.usize(..12) {
            0..3 => {
                let operator = self.one_of(&["&", "|", "& !", "->", "<->"]);
                let (left, right) = (self.condition(scope, depth), self.condition(scope, depth));
                format!("({left} {operator} {right})")
            }
            3..6 if self.has_room(scope) => {
                let keyword = self.one_of(&["Exists", "Exists", "Forall", "exists", "forall"]);
                self.quantified(keyword, scope, |writer, scope| writer.condition(scope, depth))
            }
            6 => format!(
                "({} {} {})",
                self.state(scope, 1),
                self.one_of(&["&", "|"]),
                self.leaf(scope)
            ),
            7 => self.guarded(scope, |writer, scope| writer.condition(scope, depth)),
            _ => self.state(scope, 2),
        }
    }

    /// Something that a monitor has to store.
    pub fn state(&mut self, scope: &Scope, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(scope) };
        let start = self.trigger(scope);
        let started = scope.guarded_by(&start);
        let formula = match self.rng.usize(..16) {
            0 | 1 => format!("P{} {start}", self.bound()),
            2..5 => format!("[{start}, {})", self.trigger(scope)),
            5 => format!("[{start}, {} | {})", self.atom(scope), self.atom(scope)),
            6 | 7 => format!("(!{} {} {start})", self.trigger(scope), self.since()),
            8 | 9 => format!("P{} ({start} & @ {})", self.bound(), self.state(&started, depth)),
            10 => format!("H{} ({start} -> {})", self.bound(), self.state(&started, depth)),
            11 => format!("{}{start}", self.one_of(&["@ ", "@ @ ", "@ @ @ ", "@ P ", "H !"])),
            12 => format!("[{start} & {}, {})", self.state(&started, depth), self.atom(scope)),
            13 if self.has_room(scope) => {
                let end = self.quantified("Exists", scope, Self::trigger);
                format!("[{start}, {end})")
            }
            14 if self.has_room(scope) => {
                let start = self.quantified("Exists", scope, |writer, scope| {
                    format!("({} & {})", writer.trigger(scope), writer.state(scope, depth))
                });
                format!("(!{} {} {start})", self.atom(scope), self.since())
            }
            _ => format!("@ {}", self.state(scope, depth + usize::from(depth == 0))),
        };
        self.remember(formula)
    }

    /// Compares a current value with stored ones, in place or across a temporal operator.
    fn extremum(&mut self, scope: &Scope) -> String {
        let (Some(current), true) = (self.rng.choice(&scope.guarded), self.has_room(scope)) else {
            return self.guarded(scope, |writer, scope| writer.wild(scope, 2));
        };
        let (old, inner) = scope.extended();
        let mut variables = scope.variables.clone();
        variables.retain(|variable| variable != current && self.chance(70));
        let end = self.atom_over(&variables);
        variables.push(old.clone());
        let (atom, other) = (self.atom_over(&variables), self.atom(&inner));
        let test = format!("{old} {} {current}", self.one_of(&["<", "<=", ">=", ">"]));
        let (bound, previous) = (self.bound(), self.one_of(&["", "@ "]));
        let stored = match self.rng.usize(..4) {
            0 => format!("{previous}[{atom}, {end})"),
            1 => format!("{previous}[{atom}, {other})"),
            _ => format!("{previous}P{bound} {atom}"),
        };
        let some = quantify("Exists", &old, format!("({atom} & {test})"));
        match self.rng.usize(..8) {
            0 | 1 => quantify("Forall", &old, format!("({stored} -> {test})")),
            2 | 3 => quantify("Exists", &old, format!("({stored} & {test})")),
            4 => format!("{previous}P{bound} {some}"),
            5 => format!("(!{end} {} {some})", self.since()),
            6 => quantify("forall", &old, format!("{previous}H{bound} ({atom} -> {test})")),
            _ => quantify("exists", &old, format!("({test} & !{stored})")),
        }
    }

    /// A state machine, a toggle, a transitive closure or anything at all.
    pub fn rule_body(&mut self, scope: &Scope, head: &Callable, heads: &[Callable]) -> String {
        let own = call(&head.name, &scope.variables);
        let other = pick(&mut self.rng, heads);
        let other = call(&other.name, &self.arguments(scope, other.arity));
        let (enter, leave) = (self.trigger(scope), self.trigger(scope));
        match self.rng.usize(..10) {
            0 | 1 => {
                format!("(({enter} & @ {other}) | (@ {own} & !{leave}) | {})", self.atom(scope))
            }
            2 => format!("(({enter} & !@ {other}) | (@ {own} & !{leave}))"),
            3 => format!("({enter} <-> @ !{own})"),
            4 => format!("({enter} | (@ {other} & !{leave}))"),
            5 | 6 if head.arity > 0 && self.has_room(scope) => {
                let (middle, mut path) = (scope.extended().0, scope.variables.clone());
                let at = self.rng.usize(..head.arity);
                let end = std::mem::replace(&mut path[at], middle.clone());
                let edge = self.atom_over(&[middle.clone(), end]);
                let longer = format!("(@ {} & {edge})", call(&head.name, &path));
                format!("({enter} | @ {own} | {})", quantify("Exists", &middle, longer))
            }
            7 => format!("({} {} @ {other})", self.wild(scope, 2), self.one_of(&["&", "|", "S"])),
            _ => self.wild(scope, 3),
        }
    }
}
