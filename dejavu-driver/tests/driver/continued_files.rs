//! Files that go on where another ended, without its title or header.

use crate::support::Setup;
use dejavu_driver::Status;

const HEAD: &str = "event,mode,file\nopen,r,a\n";

fn two(names: [&str; 2], texts: [&str; 2], flags: &str) -> Setup {
    Setup::files(&[(names[0], texts[0].as_bytes()), (names[1], texts[1].as_bytes())], flags)
}

#[test]
fn parts_of_a_rotated_log_share_a_header() {
    for names in [["a.log.1", "a.log"], ["a.log.3.gz", "a.log.2"], ["a-2024-05-01.log", "a.log"]] {
        for rest in ["open,w,b\n", "event,mode,file\nopen,w,b\n", "file;event;mode\nb;open;w\n"] {
            assert_eq!(two(names, [HEAD, rest], "").events(), "open|a|r open|b|w", "{names:?}");
        }
    }
    let texts = ["sep=|\nat|op|file\n1|close|a\n", "2|note|op\n3|close|b\n"];
    let setup = two(["a.log.1", "a.log"], texts, "--name-field op --time-field at");
    assert_eq!(setup.events(), "close|a@1 note@2 close|b@3");
}

#[test]
fn a_file_with_only_a_header_supplies_it() {
    let setup = two(["header.csv", "b.csv"], ["time,event,file\n", "2,close,b\n"], "");
    assert_eq!(setup.events(), "close|b");
}

#[test]
fn a_title_is_skipped_only_where_it_is_repeated() {
    for (rest, events) in [
        ("close,b\n", "close|a close|b"),
        ("Log of Tue, 2 June\nclose,b\n", "close|a close|b"),
        ("Log of the night shift\nclose,b\n", "close|a close|b"),
        ("System Start\nclose,b\n", "close|a System Start close|b"),
    ] {
        let setup =
            two(["a.log.1", "a.log"], ["Log of Mon, 31 May\nclose,a\n", rest], "--skip-rows 1");
        assert_eq!(setup.events(), events);
    }
}

#[test]
fn an_event_of_several_words_may_start_a_later_file() {
    for (names, first) in [(["a.log.1", "a.log"], "tick"), (["a.csv", "b.csv"], "Send Fine")] {
        let setup = two(names, [&format!("close,a\n{first}\n"), "Send Fine\n"], "");
        assert_eq!(setup.events(), format!("close|a {first} Send Fine"));
    }
    let run = two(["a.csv", "b.csv"], ["Audit log\ntick\n"; 2], "--on-bad-event skip").run();
    assert_eq!(run.err.matches("looks like a title").count(), 2);
}

#[test]
fn a_part_that_does_not_follow_the_header_before_is_read_by_position() {
    let names = ["a.log.1", "a.log"];
    for (head, rest, events) in [
        ("time,event,file\n1,close,a\n", "read,a,5\nclose,b\nread,c\n", "close|a a close|b read|c"),
        ("file,event\na,close\n", "close,b\n", "close|a close|b"),
        ("file,event\na,close\n", "tock\ntick\nclose,b\n", "close|a tock tick close|b"),
        ("file,event\na,close\n", "b,close\nclose,close\n", "close|a close|b close|close"),
    ] {
        assert_eq!(two(names, [head, rest], "").events(), events);
    }
    for rest in ["b,close\nclose,c\n", "close,b\nc,close\n"] {
        let run = two(names, ["file,event\na,close\n", rest], "").run();
        assert!(run.err.contains("a.log:2: this file has no header"), "{}", run.err);
    }
}

/// Moves `a.log` to `a.log.1`, as logrotate does, and starts it with `text`.
fn rotate(setup: &Setup, text: &str) {
    for (from, to) in [(".3", ".4"), (".2", ".3"), (".1", ".2"), ("", ".1")] {
        _ = std::fs::rename(setup.path(&format!("a.log{from}")), setup.path(&format!("a.log{to}")));
    }
    setup.write("a.log", text);
}

#[test]
fn a_resumed_run_reads_the_files_that_were_rotated_meanwhile() {
    for start in ["", "event,file\n", "tick\n"] {
        for (named, flag) in [
            (&["a.log"][..], ""),
            (&["a.log"], "--allow-new-trace"),
            (&["a.log.2", "a.log"], ""),
            (&["a.log.1", "a.log"], ""),
            (&["a.log.3", "a.log.2", "a.log.1", "a.log"], ""),
        ] {
            let flags = format!("--checkpoint ./saved {flag}");
            let mut setup =
                two(["a.log.1", "a.log"], [&format!("{start}close,a\n"), start], &flags);
            setup.run();
            setup.write("a.log", format!("{start}close,b\n"));
            rotate(&setup, &format!("{start}close,c\n"));
            rotate(&setup, &format!("{start}close,d\n"));
            setup.options.trace.paths = named.iter().map(|name| setup.path(name)).collect();
            for expected in ["close(b) close(c) close(d)", ""] {
                let run = setup.run();
                let closed = run.out.split_whitespace().filter(|word| word.starts_with("close("));
                assert_eq!(Vec::from_iter(closed).join(" "), expected, "{start:?} {named:?}");
                assert_eq!(run.status, Status::Violated, "{}", run.err);
            }
        }
    }
}

#[test]
fn a_resumed_run_reports_the_rotated_files_that_are_gone() {
    for (start, gone, flag) in [
        ("tick\n", &["a.log.1"][..], ""),
        ("", &["a.log.3", "a.log.2"], ""),
        ("open,a,r\n", &["a.log.2"], "--allow-new-trace"),
    ] {
        let setup = two(
            ["a.log.1", "a.log"],
            ["tick\ntick\n", start],
            &format!("--checkpoint ./saved {flag}"),
        );
        assert_eq!(setup.run().status, Status::Passed);
        rotate(&setup, "note,1\n");
        rotate(&setup, "note,2\n");
        gone.iter().for_each(|name| std::fs::remove_file(setup.path(name)).unwrap());
        let mut setup = setup;
        setup.options.trace.paths.remove(0);
        let run = setup.run();
        assert!(
            run.status == Status::Error && run.err.contains("may be lost"),
            "{gone:?} {}",
            run.err
        );
    }
}

#[test]
fn a_resumed_run_does_not_read_a_copy_or_an_older_file() {
    let mut setup = two(
        ["a.log.1", "a.log"],
        ["close,a\n", ""],
        "--checkpoint ./saved --result-file ./results",
    );
    setup.run();
    setup.options.trace.paths.remove(0);
    setup.write("a.log.1", "close,a\nclose,late\n");
    setup.write("a.log", "close,b\n");
    setup.run();
    rotate(&setup, "close,b\nclose,c\n");
    assert_eq!((setup.run().status, setup.read("results")), (Status::Violated, "1\n2\n3\n".into()));
}

#[test]
fn a_checkpoint_knows_the_title_that_is_yet_to_come() {
    let flags = "--skip-rows 1 --checkpoint ./saved --result-file ./results";
    let setup = two(["a.log.1", "a.log"], ["Day 1\nclose,a\n", ""], flags);
    setup.run();
    setup.write("a.log", "Day 2\nclose,b\n");
    setup.run();
    assert_eq!(setup.read("results"), "1\n2\n");
}

#[test]
fn another_file_that_fits_the_header_before_is_refused() {
    for texts in [[HEAD, "open,w,b\n"], ["host,event,file\nh,close,a\n", "h,note,\nh,close,b\n"]] {
        let run = two(["a.csv", "b.csv"], texts, "").run();
        assert!(run.status == Status::Error && run.err.contains("has no header"), "{}", run.err);
    }
    let setup = two(["a.csv", "b.csv"], [HEAD, "close,a\nopen,b,w\n"], "");
    assert_eq!(setup.events(), "open|a|r close|a open|b|w");
}

#[test]
fn a_checkpoint_finds_the_header_again_or_says_that_it_is_gone() {
    let flags = "--checkpoint ./saved --result-file ./results";
    let mut setup = two(["a.log.1", "a.log"], [HEAD, "open,w,b\n"], flags);
    assert_eq!(setup.run().status, Status::Passed);

    setup.options.trace.paths.remove(0);
    setup.write("a.log", "open,w,b\nopen,w,c\nclose,,c\n");
    assert_eq!(setup.run().status, Status::Passed);

    std::fs::remove_file(setup.path("a.log.1")).unwrap();
    setup.write("a.log", "open,w,b\nopen,w,c\nclose,,c\nopen,w,d\nclose,,d\nclose,,d\n");
    let run = setup.run();
    assert!(run.status == Status::Error && run.err.contains("a.log:4: this file has no header"));

    setup.write("header.csv", "event,mode,file\n");
    setup.options.trace.paths.insert(0, setup.path("header.csv"));
    assert_eq!((setup.run().status, setup.read("results")), (Status::Violated, "7\n".into()));
}

#[test]
fn a_checkpoint_knows_that_there_was_no_title() {
    let flags = "--skip-rows 2 --checkpoint ./saved --result-file ./results";
    let mut setup = two(["a.log.1", "a.log"], ["Title\n\nclose,a\n", "close,b\n"], flags);
    setup.run();
    setup.options.trace.paths.remove(0);
    setup.write("a.log", "close,b\nclose,c\n");
    setup.run();
    assert_eq!(setup.read("results"), "1\n2\n3\n");
}

#[test]
fn a_new_trace_is_not_read_without_the_header_it_needs() {
    let mut setup = Setup::new("a.log", HEAD, "--checkpoint ./saved --allow-new-trace");
    setup.run();
    setup.write("a.log", "open,w,b\nclose,,b\n");
    assert!(setup.run().err.contains("has no header"));
    setup.write("a.log.1", HEAD);
    setup.options.trace.paths.insert(0, setup.path("a.log.1"));
    assert_eq!(setup.run().status, Status::Passed);
}
