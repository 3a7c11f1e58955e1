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
fn a_title_is_skipped_only_where_it_is_repeated() {
    for rest in ["close,b\n", "Day2\nclose,b\n", "Another title\nclose,b\n"] {
        let setup = two(["a.log.1", "a.log"], ["Day1\nclose,a\n", rest], "--skip-rows 1");
        assert_eq!(setup.events(), "close|a close|b");
    }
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
