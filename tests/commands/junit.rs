//! `dejavu check --junit`

use crate::{Project, SPEC};

/// For each test case, its name, and the element in it with its message and text.
fn cases(trace: &str, options: &str, status: i32) -> Vec<String> {
    let project = Project::new();
    project.write("files.qtl", format!("{SPEC}prop calm : !crash & !alarm(\"high\")"));
    project.write("trace.csv", trace);
    project
        .dejavu(&format!("check files.qtl trace.csv --junit out.xml {options}"))
        .gives(status, "");
    read(&project)
}

/// The same for the project's `out.xml`.
pub fn read(project: &Project) -> Vec<String> {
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
    assert_eq!(cases("open,a\nclose,b\nalarm,low\n", "", 1), [&failure, "calm"]);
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

#[test]
fn a_property_passes_only_if_it_was_exercised() {
    let idle = "calm | skipped | not exercised: none of its events occurred";
    assert_eq!(cases("open,a\n", "", 0), ["opened", idle]);
    assert_eq!(cases("tick\n", "--allow-vacuous", 0), [&idle.replace("calm", "opened"), idle]);
    for trace in ["", "tick\n"] {
        let is_error = |case: &String| case.contains(" | error | none of the spec's events");
        assert_eq!(cases(trace, "", 2).iter().map(is_error).collect::<Vec<_>>(), [true; 2]);
    }
}

#[test]
fn a_spec_without_properties_is_an_error() {
    let project = Project::new();
    project.write("files.qtl", "event open(f)");
    project.dejavu("check files.qtl trace.csv --allow-vacuous --junit out.xml").gives(2, "");
    assert!(read(&project)[0].starts_with("check | error | the spec has no property"));
}

#[test]
fn skipped_events_are_located() {
    let project = Project::new();
    project.write("trace.csv", "open,a\nopen,a,b\n");
    project.dejavu("check files.qtl trace.csv --on-bad-event skip --junit out.xml").gives(2, "");
    assert!(project.read("out.xml").contains("1 bad event skipped\ntrace.csv:2: `open` takes"));
}

#[test]
fn the_class_is_the_spec_without_its_extension() {
    let project = Project::new();
    for (spec, class) in [("files.qtl", "files"), ("./specs/v1.2/a.b.qtl", "specs.v1_2.a_b")] {
        project.write(spec, SPEC);
        project.dejavu(&format!("check {spec} trace.csv --junit out.xml")).gives(1, "");
        assert!(project.read("out.xml").contains(&format!(r#"classname="{class}""#)));
    }
}
