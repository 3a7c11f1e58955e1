//! Names that are nearly those of the spec.

use crate::support::{Setup, assert_refused, events};
use dejavu_driver::trace::{Event, Flow, Trace};
use dejavu_runtime::{EventSignature, Monitor};

#[test]
fn a_name_that_is_nearly_an_event_is_refused_in_every_format() {
    for name in ["Clo se", "clo-se", "_close", "c.lose", "CLO_SE", "ｃｌｏｓｅ", "clo\u{a0}se"]
    {
        for (file, text) in [
            ("t.csv", format!("{name},a")),
            ("t.csv", format!("event,file\n{name},a")),
            ("t.csv", format!("file;event\na;{name}")),
            ("t.jsonl", format!(r#"{{"event": "{name}", "file": "a"}}"#)),
        ] {
            assert_refused(file, &text, "", &["differs from `close` only in", "--ignore-case"]);
            assert_eq!(events(file, &text, "--ignore-case"), "close|a");
        }
    }
}

/// The indexes of the trace's events among `declared`, or the error.
fn indexes(declared: &[&str], text: &str, flags: &str) -> Result<Vec<usize>, String> {
    let (setup, mut found) = (Setup::new("t.csv", text, flags), Vec::new());
    let mut signature = crate::support::Files::default().signature();
    signature.events = declared.iter().map(|name| EventSignature::new(name, &[])).collect();
    let mut collect = |event: &Event| {
        found.extend(event.index);
        Ok(Flow::Continue)
    };
    let read = Trace::open(&setup.options.trace, &signature).unwrap().read(&mut collect);
    read.map(|_| found).map_err(|error| error.to_string())
}

#[test]
fn declaring_both_tells_them_apart() {
    let declared = ["log_in", "login"];
    assert_eq!(indexes(&declared, "login\nlog_in\n", ""), Ok(vec![1, 0]));
    assert_eq!(indexes(&declared, "LOGIN\nLog_In\n", "--ignore-case"), Ok(vec![1, 0]));
    let error = indexes(&declared, "log-in\n", "--ignore-case").unwrap_err();
    assert!(error.contains("`log_in` and `login`") && !error.contains("declare"), "{error}");
}

#[test]
fn a_name_in_another_unicode_form_is_refused() {
    let error = indexes(&["caf\u{e9}"], "cafe\u{301}\n", "").unwrap_err();
    assert!(error.contains("Unicode form"), "{error}");
    assert_eq!(indexes(&["caf\u{e9}"], "cafe\ncafe\u{301}\n", "--ignore-case"), Ok(vec![0]));
}
