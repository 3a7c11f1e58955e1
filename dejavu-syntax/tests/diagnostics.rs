//! Each file in `fixtures/` has a snapshot of its diagnostics. Review changes with `cargo insta`.

use dejavu_syntax::{Severity, parse, render};

fn report(source: &str) -> String {
    let parsed = parse(source);
    let failed = parsed.diagnostics.iter().any(|found| found.severity == Severity::Error);
    assert_eq!(parsed.spec.is_none(), failed);
    assert!(parsed.diagnostics.iter().all(|found| found.hint.is_some()));
    render(&parsed.diagnostics, "spec.qtl", source, false)
}

#[test]
fn fixtures() {
    insta::glob!("fixtures/*.qtl", |path| {
        let source = std::fs::read_to_string(path).unwrap();
        insta::assert_snapshot!(report(&source));
    });
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let source = include_str!("fixtures/syntax_recovery.qtl");
    assert_eq!(report(&format!("\u{feff}{}", source.replace('\n', "\r\n"))), report(source));
}

#[test]
fn the_source_cannot_steer_the_terminal() {
    let source = "prop a : \x1b[2J // \u{9b}1m \u{202e}\r\x07\nprop b : forall x . x < \"\\u001b\"";
    let text = render(&parse(source).diagnostics, "\x1b[31m.qtl", source, false);
    assert_eq!(text.matches("error").count(), 2, "{text}");
    assert!(!text.contains(|c: char| c != '\n' && (c.is_control() || c == '\u{202e}')), "{text:?}");
}
