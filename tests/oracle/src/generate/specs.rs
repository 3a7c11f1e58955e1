//! Random specs: declarations, macros, properties and rules.

use super::formulas::{Callable, Scope, Writer};
use super::{EVENTS, chance, pick};
use crate::draft::{Definition, Draft, Property, call};
use fastrand::Rng;

/// `width` limits the variables in scope. If `daring`, some orderings may lack guards.
pub fn spec(rng: &mut Rng, width: usize, daring: bool) -> String {
    let mut draft = Draft::default();
    if chance(rng, 10) {
        draft.events = EVENTS.map(|(name, arity)| call(name, &Scope::of(arity).variables)).into();
    }
    let mut writer = Writer::new(rng.fork(), width, daring);
    for index in 0..pick(rng, &[0, 0, 0, 1, 2]) {
        draft.macros.push(add_macro(&mut writer, format!("m{index}"), false));
    }
    for index in 0..pick(rng, &[1, 1, 1, 2, 2, 3]) {
        let shared = writer.callables.len();
        let mut rules = Vec::new();
        if chance(rng, 30) {
            // Properties reuse the names of rules, each with a meaning of its own.
            for letter in &["u", "v", "w"][..pick(rng, &[1, 1, 2, 2, 3])] {
                let arity = pick(rng, &[0, 1, 1, 1, 2, 2, 2, 3]).min(width);
                let name = format!("{letter}{arity}");
                writer.callables.push(Callable { name, arity, calls_rule: true });
            }
            let heads = writer.callables[shared..].to_vec();
            if chance(rng, 25) {
                draft.macros.push(add_macro(&mut writer, format!("n{index}"), true));
            }
            rules = heads.iter().map(|head| rule(&mut writer, head, &heads)).collect();
        }
        let formula = writer.property(!rules.is_empty());
        draft.properties.push(Property { name: format!("f{index}"), formula, rules });
        writer.callables.truncate(shared);
    }
    draft.to_string()
}

fn add_macro(writer: &mut Writer, name: String, calls_rule: bool) -> Definition {
    let arity = pick(&mut writer.rng, &[0, 1, 1, 2, 2]).min(writer.width);
    let scope = Scope::of(arity);
    let body = if writer.rng.bool() { writer.state(&scope, 1) } else { writer.wild(&scope, 2) };
    let body = writer.using_all(&scope, body);
    writer.callables.push(Callable { name: name.clone(), arity, calls_rule });
    Definition { name, parameters: scope.variables, body }
}

fn rule(writer: &mut Writer, head: &Callable, heads: &[Callable]) -> Definition {
    let scope = Scope { needs_previous: true, ..Scope::of(head.arity) };
    let body = writer.rule_body(&scope, head, heads);
    let body = writer.using_all(&scope, body);
    Definition { name: head.name.clone(), parameters: scope.variables, body }
}
