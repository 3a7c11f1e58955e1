//! What a well-formed spec parses to.

use dejavu_syntax::ast::Formula;
use dejavu_syntax::{Spec, parse, render};
use proptest::prelude::*;

fn spec(source: &str) -> Spec {
    let parsed = parse(source);
    parsed.spec.unwrap_or_else(|| panic!("{}", render(&parsed.diagnostics, "spec", source, false)))
}

fn formula(text: &str) -> Formula {
    spec(&format!("prop p : {text}")).written.properties.remove(0).formula
}

/// The tree in prefix form.
fn shape(formula: &Formula) -> String {
    let operands: String = formula.operands().iter().map(|f| format!(" {}", shape(f))).collect();
    if operands.is_empty() {
        formula.operator()
    } else {
        format!("{{{}{operands}}}", formula.operator())
    }
}

#[test]
fn precedence() {
    for (text, expected) in [
        ("a | b & c S d -> e", "{-> {| a {& b {S c d}}} e}"),
        ("!a S @ b & c & d", "{& {S {! a} {@ b}} c d}"),
        ("a <-> b <-> c", "{<-> {<-> a b} c}"),
        ("a & !Exists x . p(x) | b -> c", "{& a {! {Exists x {-> {| p(x) b} c}}}}"),
        (
            "P [a, b) & P[>3] [forall x . p(x), b)",
            "{& {P {[ , ) a b}} {P[>3] {[ , ) {forall x p(x)} b}}}",
        ),
        ("Z Z[<=1] Push & Hot() & größe", "{& {Z[<=1] Z Push} Hot größe}"),
        ("Exists x.x<-1<->x!=+2.5e-3", "{Exists x {<-> x < -1 x != +2.5e-3}}"),
        (r#"q("5", 05, "TRUE", "\u00e9\n")"#, r#"q(5, 05, "true", "é\n")"#),
    ] {
        assert_eq!(shape(&formula(text)), expected);
    }
}

#[test]
fn a_comma_in_an_interval_does_not_end_a_rule() {
    let spec = spec("prop p : r where r := [a, b(1)), s(x) := b(x) // done");
    let property = &spec.written.properties[0];
    assert_eq!(spec.text(property.rules[0].body.span), "[a, b(1))");
    assert!(spec.text(property.span).ends_with(":= b(x)"));
}

#[test]
fn undeclared_events_get_distinct_parameters_in_order_of_mention() {
    let spec = spec("prop p : Forall x . m(x) & b(x, x, 1) & b(1, 1, 1)\npred m(y) = a(1) | a(y)");
    let events: Vec<_> = spec.events.iter().map(ToString::to_string).collect();
    assert_eq!(events, ["b(x, arg2, arg3)", "a(y)"]);
}

#[test]
fn the_first_time_bound_is_one_that_a_property_reaches() {
    let unreached = "pred u = P[<=1] a\nprop p : r where q := P[<=2] a,\nr := m\n";
    assert_eq!(first_time_bound(&spec(unreached)), None);
    let reached = format!("{unreached}pred m = (a) // S\n S[ > 3] H[<=4] b");
    assert_eq!(first_time_bound(&spec(&reached)), Some(("S[>3]".into(), 5)));
    assert_eq!(first_time_bound(&spec("prop p : (\nP[<=1] a)")), Some(("P[<=1]".into(), 2)));
    assert_eq!(first_time_bound(&spec("prop p : (a)\nS[<=1] (b)")), Some(("S[<=1]".into(), 2)));
}

#[test]
fn the_fingerprint_never_changes() {
    let source = r#"event a(x), b
        pred m(x) = [a(x), b) | H[>2] a("v") | x < 1 | x <= 1 | x = 1 | x != 1 | x >= 1 | x > 1
        prop p : Forall x . exists y . m(x) & r(y) -> (true S false <-> b Z[<=3] P !b)
          where r(x) := @ r(x) & Exists y . forall z . m(y) & m(z)"#;
    let fingerprint = spec(source).fingerprint();
    assert_eq!(fingerprint, 3_235_502_491_655_296_101);
    let relaid =
        format!("\u{feff}// note\r\n{}", source.replace(" ", "/**/").replace("!b", "(!b)"));
    assert_eq!(spec(&relaid).fingerprint(), fingerprint);
    for (old, new) in [("[>2]", "[>3]"), ("\"v\"", "x"), ("exists", "Exists"), ("prop p", "prop q")]
    {
        assert_ne!(spec(&source.replace(old, new)).fingerprint(), fingerprint, "{new}");
    }
}

/// Closed formulas with parentheses around every operand.
fn formulas() -> impl Strategy<Value = String> {
    let text = any::<String>().prop_map(|text| format!("q({})", serde_json::Value::from(text)));
    let atoms = prop_oneof!["a|true|q\\(-1\\.50\\)", text];
    let tree = atoms.prop_recursive(5, 30, 2, |inner| {
        let infix = "&|\\||->|<->|S|S\\[>7\\]|Z\\[<=0\\]";
        prop_oneof![
            1 => ("!|@|P|H\\[<=3\\]", inner.clone()).prop_map(|(op, f)| format!("{op} ({f})")),
            3 => (inner.clone(), infix, inner.clone()).prop_map(|(a, op, b)| format!("({a}) {op} ({b})")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("[({a}), ({b}))")),
            2 => inner.prop_map(|f| format!("Exists v{0} . (({f}) | v{0} >= 1)", f.len())),
        ]
    });
    tree.boxed()
}

proptest! {
    #[test]
    fn printing_keeps_the_tree_with_no_spare_parentheses(text in formulas()) {
        let original = formula(&text);
        let printed = original.to_string();
        prop_assert!(!printed.contains(char::is_control));
        let reparsed = formula(&printed);
        prop_assert_eq!(shape(&reparsed), shape(&original));

        let source = format!("prop p : {printed}");
        let mut pending = vec![&reparsed];
        while let Some(part) = pending.pop() {
            pending.extend(part.operands());
            let (start, end) = (part.span.start, part.span.end);
            if source[start..end] == format!("({part})") {
                let without = format!("{}{part}{}", &source[..start], &source[end..]);
                let other = parse(&without).spec.map(|spec| shape(&spec.written.properties[0].formula));
                prop_assert_ne!(other, Some(shape(&original)), "{}", without);
            }
        }
    }
}

fn first_time_bound(spec: &Spec) -> Option<(String, usize)> {
    spec.first_time_bound(&spec.properties)
}
