//! Each file in `fixtures/` has a snapshot of its diagnostics. Review changes with `cargo insta`.

use dejavu_operational::limits::{MAX_DEPTH, MAX_KEYED_ASSIGNMENTS, MAX_SOURCE_BYTES};
use dejavu_operational::{Interpreter, compile, emit};
use dejavu_runtime::Time;
use dejavu_runtime::phase::Pipeline;
use dejavu_syntax::{Severity, render};
use proptest::prelude::*;
use proptest::sample::select;

const SPEC: &str = "event open(file), close(file)
event write(file, bytes)
prop opened : Forall f . Forall n . write(f, n) -> [open(f), close(f))";

/// A program without errors is also written as Rust, and run on one event.
fn report(source: &str) -> String {
    let spec = dejavu_syntax::parse(SPEC).spec.unwrap();
    let compiled = compile(source, &spec);
    let failed = compiled.diagnostics.iter().any(|found| found.severity == Severity::Error);
    assert_eq!(compiled.program.is_none(), failed);
    assert!(compiled.diagnostics.iter().take(100).all(|found| found.hint.is_some()));
    if let Some(program) = compiled.program {
        assert!(emit(&program).contains("impl Phase for Operational"));
        let monitor =
            dejavu_planner::Interpreter::new(dejavu_planner::compile(&spec).unwrap().into());
        _ = Pipeline::new(Interpreter::new(program.into()), monitor).feed("e", &["1"], Time::ZERO);
    }
    render(&compiled.diagnostics, "spec.pqtl", source, false)
}

fn value(expression: &str) -> String {
    report(&format!("on e(x: int) output open({expression})"))
}

#[test]
fn fixtures() {
    insta::glob!("fixtures/*.pqtl", |path| {
        insta::assert_snapshot!(report(&std::fs::read_to_string(path).unwrap()));
    });
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let source = include_str!("fixtures/syntax.pqtl");
    assert_eq!(report(&format!("\u{feff}{}", source.replace('\n', "\r\n"))), report(source));
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let shapes =
        [("(", ")"), ("abs(", ")"), ("-", ""), ("", "+x"), ("x+(", ")"), ("ite(true,x,", ")")];
    for (open, close) in shapes {
        let nested = |depth| value(&format!("{}x{}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nested(MAX_DEPTH - 1), "", "{open}{close}");
        for depth in [MAX_DEPTH + 1, 5000] {
            let text = nested(depth);
            assert!(text.contains("more than 64 levels"), "{open}{close}");
            assert_eq!(text.matches("error:").count(), 1, "{open}{close}");
        }
    }
    let choices = |n| format!("on e() output {}skip{}", "ite(true,skip,".repeat(n), ")".repeat(n));
    assert_eq!(report(&choices(MAX_DEPTH)), "");
    assert!(report(&choices(MAX_DEPTH + 1)).contains("more than 64 levels"));
}

#[test]
fn size_is_limited() {
    assert!(report(&" ".repeat(MAX_SOURCE_BYTES + 1)).contains("limit of 1 MiB"));
    let keyed = |n| format!("on e(x: int) {} output skip", "n[x]: int := n[x] + 1\n".repeat(n));
    assert_eq!(report(&keyed(MAX_KEYED_ASSIGNMENTS)), "");
    assert!(report(&keyed(MAX_KEYED_ASSIGNMENTS + 1)).contains("assignments with keys"));
}

const PIECES: &str = "on|output|initiate|skip|ite(|open(|abs(|x|x|x|@x|n[|:|:=|: int|: str|(|)|[|]|,|\
    .length|.substring(|1|2.5|\"é\"|\"|true|+|-|*|^^|==|<|&&|->|!|in [|\n|//|/*|;|é";

proptest! {
    #[test]
    fn no_text_causes_a_panic(pieces in prop::collection::vec(select(Vec::from_iter(PIECES.split('|'))), 0..9)) {
        let text = pieces.join(" ");
        report(&text);
        value(&text);
        report(&format!("on e(x: int) n[x]: int := {text} output open(n[1])"));
    }
}
