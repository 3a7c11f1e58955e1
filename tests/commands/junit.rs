//! `dejavu check --junit`

use crate::{Project, SPEC};

/// For each test case, its name, and the element in it with its message and text.
fn cases(trace: &str, options: &str, status: i32) -> Vec<String> {
    let project = Project::new();
    project.write("files.qtl", format!("{SPEC}prop calm : !crash"));
    project.write("trace.csv", trace);
    project
        .dejavu(&format!("check files.qtl trace.csv --junit out.xml {options}"))
        .gives(status, "");
    let xml = project.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let all = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    let suite = all("testsuite").next().unwrap();
    for (total, tag) in [
        ("tests", "testcase"),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ] {
        assert_eq!(suite.attribute(total).unwrap(), all(tag).count().to_string());
    }
    let show = |case: roxmltree::Node| {
        let inside = case.first_element_child().into_iter();
        let inside =
            inside.flat_map(|it| [Some(it.tag_name().name()), it.attribute("message"), it.text()]);
        Vec::from_iter([case.attribute("name")].into_iter().chain(inside).flatten()).join(" | ")
    };
    all("testcase").map(show).collect()
}

#[test]
fn each_property_is_a_test_case() {
    let failure = format!(
        "opened | failure | 1 violation | {SPEC}\nevent 2: close(b) at trace.csv:2 with f = b"
    );
    assert_eq!(cases("open,a\nclose,b\n", "", 1), [&failure, "calm"]);
    assert!(cases(&"close,b\n".repeat(1500), "", 1)[0].ends_with("f = b\nand 1,490 more"));
}

#[test]
fn a_property_passes_only_on_the_whole_trace() {
    assert!(cases("close,a\ncrash\n", "--fail-fast", 1)[1].starts_with("calm | skipped"));
    assert!(cases("open,a\nopen,a,b\n", "", 2)[1].starts_with("calm | error | trace.csv:2"));
    assert_eq!(
        cases("open,a\nopen,a,b\n", "--on-bad-event skip", 2)[1],
        "calm | error | 1 bad event skipped"
    );
}

#[test]
fn trace_text_stays_text() {
    let found = cases("close,]]></failure>&\u{1}\u{ffff}\n", "", 1);
    assert!(found[0].ends_with("f = ]]></failure>&\\u{1}\u{fffd}"), "{found:?}");
}
