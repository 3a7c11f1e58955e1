//! Logs whose fields have names.

use crate::support::{Setup, assert_refused, events};

#[test]
fn a_header_selects_columns_by_parameter() {
    let log = "host,mode,Time,event,FILE\nh,r,1,open,a\nh,,2,close,a\nh,,3,note,\nh,,4,open,b\n";
    assert_eq!(events("t.csv", log, ""), "open|a|r close|a note open|b|");
    assert_eq!(events("t.csv", log, "--timed"), "open|a|r@1 close|a@2 note@3 open|b|@4");
    assert_eq!(events("t.csv", "event,mode,file\nopen,r,a\n", ""), "open|a|r");
    assert_eq!(events("t.csv", "event,file,mode\nclose,a,r\nclose,a\n", ""), "close|a close|a");
}

#[test]
fn columns_can_have_other_names() {
    let flags = "--name-field op --time-field at --field file=path";
    assert_eq!(
        events("t.csv", "at;path;op\n0,5;a;close\n", &format!("{flags} --decimal-comma")),
        "close|a@0.5"
    );
    assert_refused("t.csv", "at,path,kind\n", flags, &["t.csv:1:", "no column `op`"]);
    assert_refused("t.csv", "path,op\n", flags, &["t.csv:1:", "no column `at`"]);
    assert_refused("t.csv", "at,op\n1,close\n", flags, &["t.csv:2:", "--field file="]);
    assert_refused("t.csv", "tick\n", "--field flie=path", &["`flie`"]);
}

#[test]
fn a_header_over_ragged_timed_rows() {
    let log = "event,file,mode,time\nopen,a,r,1\nclose,a,2\nclose,a,3,\nclose,a,,4\ntick,5\n";
    assert_eq!(events("t.timed.csv", log, ""), "open|a|r@1 close|a@2 close|a@3 close|a@4 tick@5");
}

#[test]
fn a_header_that_disagrees_with_its_rows_is_refused() {
    let padded = "event,user,file\nclose,a,\n";
    assert_refused("t.csv", padded, "", &["t.csv:2:", "--name-field event", "--skip-rows 1"]);
    assert_eq!(events("t.csv", padded, "--name-field event"), "close|");
    assert_eq!(events("t.csv", padded, "--skip-rows 1"), "close|a");
    assert_refused("t.csv", "event,user,file\nclose,a\n", "", &["t.csv:2:", "2 fields"]);
    assert_refused("t.csv", "event,mode,path\nopen,r,a\n", "", &["t.csv:2:", "`file` of `open`"]);
    assert_refused("t.csv", "file,event\na,close,b\n", "", &["t.csv:2:", "3 fields"]);
    assert_refused("t.csv", "user,file,event\nx,y,a,close\n", "", &["t.csv:2:", "4 fields"]);
    assert_refused("t.csv", "user,file,event\nx,close\n", "", &["t.csv:2:"]);
    assert_refused("t.csv", "event,file,file\n", "", &["two columns called `file`"]);
}

#[test]
fn json_lines() {
    let log = r#"{"mode": true, "event": "open", "file": "a\"\u00e9", "other": [{}]}

{"event": "gauge", "level": 1.50e3}
{"name": "open", "args": ["b", 12345678901234567890123]}
{"name": "close", "args": {"file": "b"}}
#init#
{"event": "close", "args": ["c"]}
{"name": "tick"}
{"event": "note", "args": [null]}"#;
    let expected =
        "open|a\"é|true gauge|1.50e3 open|b|12345678901234567890123 close|b close|c tick note";
    for (name, flags) in [("t.jsonl", ""), ("t.ndjson.1", ""), ("t.log", "--input jsonl")] {
        assert_eq!(events(name, log, flags), expected);
    }
    assert_eq!(events("t.jsonl", format!("\u{feff}{}", log.replace('\n', "\r\n")), ""), expected);
}

#[test]
fn dotted_paths_reach_nested_fields() {
    let log = r#"{"meta": {"op": "close", "at": {"s": 7}}, "io.path": "a"}"#;
    let flags = "--name-field meta.op --time-field meta.at.s --field file=io.path";
    assert_eq!(events("t.jsonl", log, flags), "close|a@7");
}

#[test]
fn any_dot_of_a_path_may_be_part_of_a_key() {
    for rest in [
        r#""log": {"logger": "x"}, "log.origin": {"file.name": "b"}"#,
        r#""log": {"origin": {"file": 1}, "origin.file": {"name": "b"}}"#,
        r#""log": {"origin": {}}, "log.origin": 1, "log.origin.file": {"name": "b"}"#,
    ] {
        let log = format!(r#"{{"event": "close", {rest}}}"#);
        assert_eq!(events("t.jsonl", log, "--field file=log.origin.file.name"), "close|b");
    }
}

#[test]
fn json_lines_are_known_by_their_first_record() {
    for record in [
        r#"{"event":"close","file":"a"}"#,
        r#"  { "n": 1, "file": "a", "event": "close" }"#,
        "\r\n\n{\"at\":[\"x;y\"],\"name\":\"close\",\"args\":[\"a\"]}",
    ] {
        assert_eq!(events("t.log", record, ""), "close|a");
        assert_refused("t.csv", record, "", &["--input jsonl"]);
        assert_refused("t.log", record, "--input csv --name-field event", &["--input jsonl"]);
        assert_refused("t.log", format!("started\n{record}"), "", &["--input jsonl"]);
    }
    assert_refused("t.log", "[\n{\"event\": \"tick\"}\n]", "", &["jq -c"]);
}

#[test]
fn a_skipped_banner_does_not_make_json_lines_csv() {
    for (banner, events) in [("Server is starting", 2), ("started", 3)] {
        let log = format!("{banner}\n{}", "{\"event\": \"tick\"}\n".repeat(2));
        let run = Setup::new("t.log", log, "--on-bad-event skip").run();
        let summary = format!("Processed {events} events\n0 errors detected!\n1 bad events");
        assert!(run.out.starts_with(&summary) && run.err.contains("--skip-rows 1"), "{}", run.out);
    }
}

#[test]
fn bad_json_records() {
    for (record, cause) in [
        (r#"{"event": "close", "file": "a""#, "not one JSON object"),
        (r#"["close", "a"]"#, "expected an object"),
        ("```json", "--skip-rows 2"),
        (r#"{"op": "close"}"#, "--name-field"),
        (r#"{"type": "close", "name": "db", "file": "a"}"#, "`type` is `close`"),
        (r#"{"event": "close"}"#, "no field `file`"),
        (r#"{"event": "close", "file": null}"#, "`file` has null"),
        (r#"{"event": "close", "file": "a", "file": "b"}"#, "repeated"),
        (r#"{"event": "Close", "file": "a"}"#, "--ignore-case"),
        (r#"{"name": "close", "args": []}"#, "takes 1 value"),
        (&format!(r#"{{"event": {}"#, "[".repeat(100_000)), "not one JSON object"),
    ] {
        assert_refused("t.jsonl", format!("\n{record}\n"), "", &["t.jsonl:2:", cause]);
    }
    assert_refused("t.timed.jsonl", r#"{"event": "tick"}"#, "", &["no field `time`"]);
}
