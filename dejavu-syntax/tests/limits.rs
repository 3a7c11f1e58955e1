//! Specs at a limit are accepted, and those past it refused, on a small stack.

use dejavu_syntax::limits::{MAX_DEPTH, MAX_DIAGNOSTICS, MAX_VARIABLES};
use dejavu_syntax::{parse, render};

/// The first error, after everything that recurses has run on the usual stack of a thread.
fn first_error(source: String) -> Option<String> {
    let run = move || {
        let parsed = parse(&source);
        render(&parsed.diagnostics, "spec.qtl", &source, false);
        let Some(spec) = parsed.spec else { return Some(parsed.diagnostics[0].message.clone()) };
        let _ = (spec.fingerprint(), spec.first_time_bound(&spec.properties), spec.clone());
        spec.properties[0].formula.to_string();
        None
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

#[track_caller]
fn assert_refused(source: String, cause: &str) {
    let error = first_error(source).unwrap();
    assert!(error.contains(cause), "{error}");
}

fn nested(open: &str, close: &str, levels: usize) -> String {
    format!("prop p : {}a{}", open.repeat(levels), close.repeat(levels))
}

fn macros(count: usize, body: impl Fn(usize) -> String) -> String {
    let chain: String = (0..count).map(|n| format!("pred m{n}={}\n", body(n + 1))).collect();
    chain + "prop p : m0"
}

#[test]
fn depth() {
    for (open, close) in [("(", ")"), ("!", ""), ("[a,", ")"), ("a<->", "")] {
        assert_eq!(first_error(nested(open, close, MAX_DEPTH - 1)), None, "{open}");
        assert_refused(nested(open, close, MAX_DEPTH), "levels deep");
    }
    assert_refused(nested("a S b S (", ")", 1000), "levels deep");
    assert_refused(nested("(", ")", 100_000), "levels deep");
    assert_refused(nested("Exists x.", "", 1000), "levels deep");
    assert_refused(nested("a->b|c&d S(", ")", MAX_DEPTH - 1), "levels deep");
    assert_refused(nested("(", &format!("{})", "<->a".repeat(150)), 150), "levels deep");
}

#[test]
fn a_long_conjunction_is_not_deep() {
    assert_eq!(first_error(nested("a&", "", 5000)), None);
}

#[test]
fn macro_expansion() {
    let next = |n| format!("m{n}");
    assert_eq!(first_error(macros(MAX_DEPTH - 1, next)), None);
    assert_refused(macros(MAX_DEPTH, next), "levels deep");
    assert_refused(macros(2000, next), "levels deep");
    assert_refused(macros(100_000, next), "1 MiB");
    assert_refused(macros(40, |n| format!("m{n} & m{n}")), "with macros expanded");
}

#[test]
fn variables_in_scope() {
    let binding = |n| format!("Exists x . p(x) & m{n}");
    assert_eq!(first_error(macros(MAX_VARIABLES, binding)), None);
    assert_refused(macros(MAX_VARIABLES + 1, binding), "variables are in scope");
}

#[test]
fn long_text() {
    assert_refused(format!("prop p : a(\"{}\")", "x".repeat(5000)), "longer than");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let diagnostics = parse(&"prop p : ?\n".repeat(50_000)).diagnostics;
    assert_eq!(diagnostics.len(), MAX_DIAGNOSTICS + 1);
}
