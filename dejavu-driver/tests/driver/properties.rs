//! Random traces, written by other libraries, and random bytes.

use crate::support::Setup;
use dejavu_driver::Status;
use proptest::prelude::*;
use proptest::sample::select;

/// Each chunk of a file has this many bytes.
const CHUNK: usize = 62 << 10;

fn rows() -> impl Strategy<Value = Vec<[String; 2]>> {
    let value = || "[a-c0-9é😀 ,;\t\"\n\r\\\\#]{0,12}|[a-z]{60,70}";
    prop::collection::vec([value(), value()], 1..20)
}

fn read(setup: &Setup) -> Vec<[String; 2]> {
    setup.map(|event| [event.values[0].to_owned(), event.values[1].to_owned()]).unwrap()
}

/// Blank lines that put the end of a chunk `offset` bytes into what follows them.
fn filler(offset: usize) -> Vec<u8> {
    let mut filler = format!("{:1000}\n", "").repeat(CHUNK / 1000 + 1).into_bytes();
    filler.splice(CHUNK - offset - 1.., [b'\n']);
    filler
}

fn config() -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases: 128, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn csv_round_trips_across_chunks(
        mut rows in rows(),
        separator in select(&b",;\t"[..]),
        crlf: bool,
        quote_all: bool,
        offset in 0..300usize,
    ) {
        if !quote_all {
            rows.iter_mut().flatten().for_each(|value| *value = value.trim().into());
        }
        // After a tab, these would be taken for the separator.
        prop_assume!(quote_all || separator != b'\t' || !rows[0].concat().starts_with([',', ';']));
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .terminator(if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .quote_style(if quote_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
            .from_writer(filler(offset));
        rows.iter().for_each(|[file, mode]| writer.write_record(["open", file, mode]).unwrap());
        let mut bytes = writer.into_inner().unwrap();
        let lines = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").matches(['\n', '\r']).count();
        prop_assert_eq!(read(&Setup::new("t.csv", &bytes, "")), rows);

        bytes.extend(b"tick");
        let last_line = Setup::new("t.csv", bytes, "").map(|event| event.line).unwrap().pop();
        prop_assert_eq!(last_line, Some(lines as u64 + 1));
    }

    #[test]
    fn json_round_trips_from_trace_to_output(rows in rows(), offset in 0..300usize) {
        let mut bytes = filler(offset);
        for [file, mode] in &rows {
            let record = serde_json::json!({"mode": mode, "event": "close", "file": file});
            bytes.extend(format!("{record}\r\n").bytes());
        }
        let out = Setup::new("t.jsonl", bytes, "--format json").run().out;
        let file = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["args"][0].take();
        let files: Vec<_> = rows.iter().map(|[file, _]| file.as_str()).collect();
        prop_assert_eq!(out.lines().map(file).collect::<Vec<_>>(), files);
    }

    #[test]
    fn any_input_ends_in_a_status_wherever_chunks_end(
        pieces in prop::collection::vec(select(PIECES), 0..40),
        name in select(&["t.csv", "t.timed.csv", "t.jsonl"][..]),
        flags in select(&["", "--name-field event", "--decimal-comma", "--ignore-case"][..]),
        offset in 0..100usize,
    ) {
        let run = |offset, policy| {
            let bytes = [filler(offset), pieces.concat()].concat();
            Setup::new(name, bytes, &format!("{flags} --on-bad-event {policy}")).run()
        };
        let (whole, split, stopped) = (run(0, "skip"), run(offset, "skip"), run(offset, "stop"));
        prop_assert_eq!((whole.out, whole.err), (split.out, split.err));
        prop_assert_eq!(stopped.status == Status::Error, split.status == Status::Error);
    }

    #[test]
    fn resuming_after_each_violation_changes_nothing(
        pieces in prop::collection::vec(select(PIECES), 0..40),
        flags in select(&["", "--timed --allow-clock-reset", "--skip-rows 1"][..]),
    ) {
        let pieces: Vec<_> = pieces.chunks(4).map(<[_]>::concat).collect();
        let bytes = pieces.join(if flags.contains("timed") { &b"\nclose,x,1\r"[..] } else { b"\nclose,x\r" });
        let setup = |more| {
            Setup::new("t.csv", &bytes, &format!("{flags} --on-bad-event skip --format json {more}"))
        };
        let (whole, broken) = (setup("").run(), setup("--fail-fast --checkpoint ./saved"));
        let runs: Vec<_> = (0..=whole.out.lines().count()).map(|_| broken.run()).collect();
        prop_assert_eq!(runs.iter().map(|run| run.out.as_str()).collect::<String>(), whole.out);
        let summary = |err: &str| err.find("Processed").map(|at| err[at..].to_owned());
        if !bytes.windows(5).any(|word| word == b"#end#") {
            prop_assert_eq!(summary(&runs.last().unwrap().err), summary(&whole.err));
        }
    }
}

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"open", b"close", b"tick", b"event", b"file", b"mode", b"time", b"#end#", b"sep=", b"a", b"1",
    b",", b",", b",", b",", b";", b"\t", b" ", b"\"", b"\n", b"\n", b"\r", b"\xc3\xa9", b"\xff",
    b"\xef\xbb\xbf", b"{\"event\":", b"\"close\"", b"\"args\":[", b"]", b"}", b"\nevent,file,time\n",
];
