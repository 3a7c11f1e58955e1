//! CSV as people save it gives the events of the clean file, or an error that names the cause.

use crate::support::{Setup, assert_refused, events};
use dejavu_driver::trace::RECORD_LIMIT;
use std::io::Write;

const CLEAN: &str = "tick\nnote,x\nopen,é,r\nclose,é\n";
const EVENTS: &str = "tick note|x open|é|r close|é";

fn gzip(text: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn spellings_of_one_trace() {
    for text in [
        CLEAN,
        CLEAN.trim_end(),
        &format!("\u{feff}{CLEAN}"),
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace('\n', "\n\n,,\n \n"),
        &CLEAN.replace(',', " , ").replace('\n', " \n "),
        &CLEAN.replace(',', "\t,\t"),
        &CLEAN.replace(',', ";"),
        &CLEAN.replace(',', "\t"),
        &format!("sep=|\n{}", CLEAN.replace(',', "|")),
        &format!("Event,arg1,arg2\n{CLEAN}"),
        &format!("NAME;a;b\n{}", CLEAN.replace(',', ";")),
        &format!("type\n{CLEAN}"),
        "tick,,\nnote,x,\nopen,é,r\nclose,é,\n",
        "\"tick\"\n\"note\";\"x\"\n \"open\" ; \"é\" ;r\n\"close\";\"é\";\"\"",
        "event,a,b\ntick\nnote,x\n\u{feff}event,a,b\n\u{feff}open,é,r\nclose\u{a0},é\n",
    ] {
        assert_eq!(events("t.csv", text, ""), EVENTS, "{text:?}");
    }
}

#[test]
fn encodings() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_eq!(events("t.csv", utf16(&marked, u16::to_le_bytes), ""), EVENTS);
    assert_eq!(events("t.csv", utf16(&marked, u16::to_be_bytes), ""), EVENTS);

    let latin: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    assert_refused("t.csv", &latin, "", &["t.csv:3:", "not UTF-8", "--encoding"]);
    assert_eq!(events("t.csv", &latin, "--encoding latin-1"), EVENTS);
    assert_refused("t.csv", CLEAN, "--encoding klingon", &["`klingon` is not a known encoding"]);
    assert_refused("t.csv", b"tick\nclose,\xc3", "", &["t.csv:2:", "not UTF-8"]);

    let unmarked = utf16(CLEAN, u16::to_le_bytes);
    assert_refused("t.csv", &unmarked, "", &["t.csv:1:", "--encoding utf-16le"]);
    assert_eq!(events("t.csv", &unmarked, "--encoding utf-16le"), EVENTS);
}

#[test]
fn compression() {
    let (head, tail) = CLEAN.split_at(8);
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab".to_vec();
    for bytes in [
        gzip(CLEAN),
        [gzip(head), gzip(tail)].concat(),
        zstd(CLEAN),
        [skippable, zstd(head), zstd(tail)].concat(),
    ] {
        assert_eq!(events("t.csv", &bytes, ""), EVENTS);
        assert_refused("t.csv", &bytes[..bytes.len() - 5], "", &["cannot read the trace"]);
        let mut damaged = bytes;
        *damaged.iter_mut().nth_back(2).unwrap() ^= 1;
        assert_refused("t.csv", damaged, "", &["cannot read the trace"]);
    }
    let long = CLEAN.repeat(30_000);
    assert_eq!(events("t.csv.zst", zstd(&long), ""), events("t.csv", long, ""));
}

#[test]
fn gzip_may_be_padded_with_zeros() {
    assert_eq!(events("t.gz", [gzip(CLEAN), vec![0; 100_000]].concat(), ""), EVENTS);
    let (head, tail) = CLEAN.split_at(8);
    assert_eq!(events("t.gz", [gzip(head), vec![0; 9], gzip(tail)].concat(), ""), EVENTS);
    assert_refused("t.gz", [gzip(CLEAN), b"\0\0close,a\n".into()].concat(), "", &["cannot read"]);
}

#[test]
fn zstd_may_have_a_long_window() {
    // A frame with a window of 2 GiB and one raw block, as `zstd --long=31` writes to a pipe.
    let block = u32::try_from(CLEAN.len() << 3 | 1).unwrap().to_le_bytes();
    let frame = [b"\x28\xb5\x2f\xfd\0\xa8", &block[..3], CLEAN.as_bytes()].concat();
    assert_eq!(events("t.zst", frame, ""), EVENTS);
}

#[test]
fn other_compressions_are_named() {
    for (start, name, cure) in [
        (&b"\xfd7zXZ\0\0\x04"[..], "xz format", "`xz -dc FILE |"),
        (b"\x5d\0\0\x80\0\xff", "lzma format", "`xz -dc FILE |"),
        (b"BZh91AY&SY", "bzip2 format", "`bzip2 -dc FILE |"),
        (b"PK\x03\x04\x14\0", "zip format", "`unzip -p FILE |"),
        (b"\x04\x22\x4d\x18\x64", "lz4 format", "`lz4 -dc FILE |"),
    ] {
        assert_refused("t.log", start, "", &[name, cure]);
        assert_refused("t.log", gzip(start), "", &[name, "within gzip"]);
    }
    assert_refused("t.log", gzip(gzip(CLEAN)), "", &["gzip format within gzip"]);
}

#[test]
fn a_hole_at_the_top_is_skipped() {
    for length in [1, RECORD_LIMIT + 100_000] {
        assert_eq!(events("t.csv", "\0".repeat(length) + CLEAN, ""), EVENTS);
    }
    assert_eq!(events("t.log", "\0\0{\"event\":\"tick\"}", ""), "tick");
}

#[test]
fn several_files_are_one_trace() {
    let second = gzip("event;file\nclose;a\nclose;a\n");
    let setup = Setup::files(&[("1.csv", b"open,a,r"), ("2.csv.gz", &second)], "");
    assert!(setup.run().out.contains("number 3:\n    close(a)\n    at 2.csv.gz:3\n"));
}

#[test]
fn quotes_keep_what_they_enclose() {
    let setup = Setup::new("t.csv", "open,\"a,\"\"b\"\"\n\nc\",\" r \"\nclose,5\" disk\n", "");
    assert_eq!(setup.events(), "open|a,\"b\"\n\nc| r  close|5\" disk");
    assert_eq!(setup.map(|event| event.line).unwrap(), [1, 4]);
}

#[test]
fn an_unclosed_quote_is_refused_at_its_line() {
    for rest in ["", "\nclose,b\n", "\nclose,\"b\"\n", "\"b\n"] {
        assert_refused("t.csv", format!("tick\nclose,\"a{rest}"), "", &["t.csv:2:", "unclosed"]);
    }
}

#[test]
fn an_empty_value_within_the_arity_stays() {
    assert_eq!(events("t.csv", "open,a,,,\nopen,,\nclose,\n", ""), "open|a| open|| close|");
    let timed = "open,a,,1,\nclose,a,2,,\nclose,a,,,3\nclose,,4,,\ntick,,,,5\n";
    assert_eq!(events("t.timed.csv", timed, ""), "open|a|@1 close|a@2 close|a@3 close|@4 tick@5");
}

#[test]
fn the_separator_is_the_one_after_an_event_of_the_spec() {
    assert_eq!(events("t.csv", "note,x;y\nopen;1,5;r\n", ""), "note|x;y open|1,5|r");
    assert_eq!(events("t.csv", "open,a;b;c,r\n", ""), "open|a;b;c|r");
    assert_refused("t.csv", "open,a,r\nclose;a\n", "", &["t.csv:2:", "--separator ';'"]);
    assert_refused("t.csv", "close|a\n", "", &["t.csv:1:", "--separator '|'"]);
    assert_refused("t.csv", "close a\n", "", &["--separator ' '"]);
    assert_refused("t.csv", "close(a)\n", "", &["`close,value,...`"]);
    assert_refused("t.csv", "\"close,a\"\n", "", &["t.csv:1:", "`close` followed by ','"]);
    assert_eq!(events("t.csv", "close|a\n", "--separator |"), "close|a");
    assert_eq!(events("t.csv", "close\ta,b\n", "--separator tab"), "close|a,b");
}

#[test]
fn titles_need_skip_rows() {
    let text = "A \"title\n\nevent,file\nclose,a\n";
    assert_refused("t.csv", text, "", &["t.csv:1:", "--skip-rows 1"]);
    assert_refused("t.csv", "Title\n\nevent,file\n", "", &["t.csv:3:", "--skip-rows 2"]);
    assert_refused("t.csv", "Title;;\ntype;a;b\n", "", &["t.csv:2:", "--skip-rows 1"]);
    assert_refused("t.timed.csv", "Title\ntick,1\n", "", &["no time", "--skip-rows 1"]);
    let setup = Setup::new("t.csv", text, "--skip-rows 2");
    assert_eq!((setup.events(), setup.map(|e| e.line).unwrap()), ("close|a".into(), vec![4]));
}

#[test]
fn a_first_row_that_is_plainly_no_event_is_refused() {
    for title in [
        "Audit log",
        "Audit log,,",
        "Files:",
        "2024-05-01",
        "Audit log, May 2024",
        "Audit log, exported by admin, page 1",
        "# exported",
        "```",
        "```csv",
        "Report of May 1, 2024",
        "Exported 2024-05-01, by hand",
        "Dec 10 06:55:46 gate sshd[24200]: Failed password for root, port 22",
    ] {
        let text = format!("{title}\n{CLEAN}");
        assert_refused("t.csv", &text, "", &["t.csv:1:", "--skip-rows 1"]);
        assert_eq!(events("t.csv", &text, "--skip-rows 1"), EVENTS);
    }
    assert_refused("t.csv", format!("```\n{CLEAN}```\n"), "--skip-rows 1", &["t.csv:6:", "fence"]);
    assert_refused("t.csv", "2,close,b\n", "", &["t.csv:1:", "add a header"]);
}

#[test]
fn a_first_event_need_not_be_the_specs() {
    for row in [
        "Send Fine,A1,35",
        "Send for Credit Collection,A1",
        "tock",
        "4625,root",
        "db:get,a",
        "<init>,a",
        "GET /v1/2,a",
        "Step 1: login,a",
        "Send Fine,John Smith",
        "2fa,open",
        "2fa,close,a",
        "404,close",
        "--- part one:",
    ] {
        assert_eq!(events("t.csv", format!("{row}\ntick\n"), ""), row.replace(',', "|") + " tick");
    }
    assert_eq!(events("t.csv", "event\nSend Fine\ntick\n", ""), "Send Fine tick");
}

#[test]
fn a_first_row_that_may_be_a_title_is_warned_of_unless_its_name_recurs() {
    let messages = |text: String| Setup::new("t.csv", text, "").run().err;
    for row in ["action,file", "Report", "Details,,Values", "Audit log,May 2024", "2024,all"] {
        let warning = messages(format!("{row}\n{CLEAN}"));
        assert!(warning.starts_with("warning: t.csv:1: ") && warning.contains("--skip-rows 1"));
        assert_eq!(messages(format!("{row}\n{CLEAN}{row}\n")), "");
    }
    for row in ["start", "start,server", "CMD_BOOT", "time,5", "--- part one:"] {
        assert_eq!(messages(format!("{row}\n{CLEAN}")), "");
    }
}

#[test]
fn ambiguous_input_names_the_flag_that_settles_it() {
    assert_refused("t.csv", "tick\nClose,a\n", "", &["t.csv:2:", "`close`", "--ignore-case"]);
    assert_eq!(events("t.csv", "CLOSE;a\n", "--ignore-case"), "close|a");
    assert_refused("t.csv", "close,a,10\n", "", &["t.csv:1:", "takes 1 value", "--timed"]);
    for text in ["gauge;1,5\n", "gauge,\"1,5\"\n", "gauge,1,5\n"] {
        assert_refused("t.csv", text, "", &["t.csv:1:", "--decimal-comma"]);
    }
    assert_eq!(
        events("t.csv", "open;1,5;a,b;0,25", "--decimal-comma --timed"),
        "open|1.5|a,b@0.25"
    );
    assert_refused("t.csv", r#"{"event":"tick"}"#, "", &["--input jsonl"]);
    assert_refused("t.csv", "tick\n,close,a\n", "", &["t.csv:2:", "no name"]);
}

#[test]
fn a_decorated_name_is_not_taken_for_another_event() {
    for name in ["close.", "'close'", "**Close**", "\x1b[1;32mclose\x1b[0m"] {
        assert_refused("t.csv", format!("{name},a"), "", &["t.csv:1:", "resembles `close`"]);
    }
    assert_eq!(events("t.csv", "close.all\nclosé", ""), "close.all closé");
}

#[test]
fn a_record_has_a_limit() {
    let row = |length| format!("tick\nclose,{}\ntick\n", "x".repeat(length - "close,".len()));
    assert_eq!(Setup::new("t.csv", row(RECORD_LIMIT), "").map(|e| e.line).unwrap(), [1, 2, 3]);
    assert_refused("t.csv", row(RECORD_LIMIT + 1), "", &["t.csv:2:", "limit of 4 MiB"]);
    let run = Setup::new("t.csv", row(RECORD_LIMIT + 100_000), "--on-bad-event skip").run();
    assert!(run.out.starts_with("Processed 2 events"), "{}", run.out);
}
