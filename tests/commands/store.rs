//! `dejavu check --store`

use crate::Project;
use rusqlite::Connection;
use rusqlite::types::FromSql;
use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

const VERSION_1: &[u8] = include_bytes!("../../dejavu-store/tests/stores/version-1.db");

/// A `check` that reads a pipe.
struct Live(Child);

impl Drop for Live {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

impl Live {
    fn send(&mut self, text: &str) {
        self.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn end(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Project {
    fn database(&self) -> Connection {
        Connection::open(self.path("runs.db")).unwrap()
    }

    fn select<T: FromSql>(&self, query: &str) -> Vec<T> {
        let connection = self.database();
        let mut query = connection.prepare(query).unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    fn start(&self, stdout: Stdio) -> Live {
        let mut check =
            self.command(env!("CARGO_BIN_EXE_dejavu"), "check files.qtl - --store runs.db");
        Live(check.stdin(Stdio::piped()).stdout(stdout).spawn().unwrap())
    }

    fn wait_for_verdicts(&self, count: i64) {
        let start = Instant::now();
        let stored =
            || self.database().query_row("SELECT count(*) FROM verdicts", [], |row| row.get(0));
        while stored() != Ok(count) {
            assert!(start.elapsed() < Duration::from_secs(60), "{:?}", stored());
            sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn a_store_gathers_runs_and_changes_no_output() {
    let project = Project::new();
    let plain = project.dejavu("check files.qtl trace.csv");
    assert_eq!(project.dejavu("check files.qtl trace.csv --store runs.db"), plain);
    project.write("files.qtl", "// The same.\nprop opened:Forall f.(close(f)->P open(f))");
    assert_eq!(project.dejavu("check files.qtl trace.csv --store runs.db --store-all"), plain);

    assert_eq!(project.select::<String>("SELECT name FROM properties"), ["opened"]);
    let runs = "SELECT concat_ws(' ', status, last_event, violations, satisfied)
                FROM runs JOIN checks ON runs.id = run_id";
    assert_eq!(project.select::<String>(runs), ["finished 3 1 0", "finished 3 1 2"]);
    let observations =
        "SELECT concat_ws(' ', holds, event_number, event, variable, value) FROM observations";
    let expected = ["0 3 close f b", "1 1 open f a", "1 2 close f a", "0 3 close f b"];
    assert_eq!(project.select::<String>(observations), expected);
    assert_eq!(project.select::<i64>("SELECT verdict_id FROM explanations"), [1, 4]);
}

#[test]
fn a_property_changes_with_its_macros() {
    let project = Project::new();
    for body in ["P open(f)", "@ open(f)"] {
        project.write(
            "files.qtl",
            format!("pred ok(f) = {body} prop a : Forall f . close(f) -> ok(f)"),
        );
        project.dejavu("check files.qtl trace.csv --store runs.db").gives(1, "1 errors");
    }
    assert_eq!(project.select::<String>("SELECT name FROM properties"), ["a", "a"]);
}

#[test]
fn values_and_times_are_stored_exactly() {
    let project = Project::new();
    let trace = "close,05,0.5\nclose,\"'); DROP TABLE runs; --\"\"\n\",1700000000123456789\n";
    project.write("a.timed.csv", trace);
    project.dejavu("check files.qtl a.timed.csv --store runs.db").gives(1, "2 errors");
    let values = project.select::<String>("SELECT value FROM observations");
    assert_eq!(values, ["05", "'); DROP TABLE runs; --\"\n"]);
    assert_eq!(
        project.select::<String>("SELECT time || '' FROM verdicts"),
        ["0.5", "1700000000123456789"]
    );
}

#[test]
fn a_run_says_how_it_ended() {
    let project = Project::new();
    project.write("bad.csv", "close,a\nclose,a,b\n");
    project.dejavu("check files.qtl bad.csv --store runs.db").gives(2, "bad.csv:2");
    project
        .dejavu("check files.qtl bad.csv --store runs.db --on-bad-event skip")
        .gives(2, "bad.csv:2");
    project.dejavu("check files.qtl bad.csv --store runs.db --fail-fast").gives(1, "1 errors");
    let mut unread = project.start(Stdio::piped());
    drop(unread.0.stdout.take());
    unread.send("close,a\n");
    assert_eq!(unread.end(), Some(1));
    let runs = project.select::<String>("SELECT status || ' ' || bad_events FROM runs");
    assert_eq!(runs, ["error 0", "finished 1", "stopped 0", "stopped 0"]);
    assert_eq!(project.select::<i64>("SELECT violations FROM checks"), [1; 4]);
}

#[test]
fn a_run_that_checked_nothing_is_stored_as_an_error() {
    let project = Project::new();
    project.write("trace.csv", "tick\n");
    project.dejavu("check files.qtl trace.csv --store runs.db").gives(2, "none of the spec's");
    project.dejavu("check files.qtl trace.csv --store runs.db --allow-vacuous").gives(0, "");
    let runs = project.select::<String>("SELECT status || ' ' || vacuous FROM runs");
    assert_eq!(runs, ["error 1", "finished 0"]);
}

#[test]
fn skipped_events_are_all_counted_and_the_first_are_located() {
    let project = Project::new();
    project.write("bad.csv", "open,a\n".to_owned() + &"close\n".repeat(1500));
    project.dejavu("check files.qtl bad.csv --store runs.db --on-bad-event skip").gives(2, "");
    let query = "SELECT concat_ws(' ', bad_events, count(*), file, min(line), max(line))
                 FROM runs JOIN unjudged ON id = run_id";
    assert_eq!(project.select::<String>(query), ["1500 1000 bad.csv 2 1001"]);
}

#[test]
fn a_gap_is_synced_to_the_store_and_spoils_the_pass() {
    use dejavu_driver::{Error, Observer, Summary};
    use dejavu_store::{Ending, Junit, Recorder, Run};
    let (project, spec) = (Project::new(), dejavu_syntax::parse(crate::SPEC).spec.unwrap());
    let mut recorder = Recorder::start(&project.path("runs.db"), &Run::new(&spec)).unwrap();
    recorder.unjudged(&Error::new("the file was emptied")).unwrap();
    recorder.sync().unwrap();
    assert_eq!(project.select::<String>("SELECT message FROM unjudged"), ["the file was emptied"]);

    let summary = Summary { gaps: 1, properties: vec![("opened".into(), 0)], ..<_>::default() };
    recorder.finish(&summary, &Ending::Finished).unwrap();
    let page = recorder.report().unwrap();
    assert!(page.contains("The check is incomplete") && page.contains("the file was emptied"));
    let xml = Junit::new(&spec, "files.qtl".as_ref()).xml(&summary, &Ending::Finished);
    assert!(xml.contains(r#"<error type="incomplete" message="1 gap where input may"#), "{xml}");
    assert!(summary.to_string().contains("\n1 gaps where input may have been lost!\n"));
}

#[test]
fn a_resumed_run_claims_nothing_about_events_it_did_not_see() {
    let project = Project::new();
    let check = "check files.qtl trace.csv --store runs.db --checkpoint state";
    project.dejavu(check).gives(1, "1 errors");
    project.write("trace.csv", format!("{}close,c\n", crate::TRACE));
    project.dejavu(check).gives(1, "2 errors");
    let runs = "SELECT concat_ws(' ', first_event, violations, earlier_violations)
                FROM runs JOIN checks ON runs.id = run_id";
    assert_eq!(project.select::<String>(runs), ["1 1 0", "4 1 1"]);
    assert_eq!(project.select::<i64>("SELECT verdict_id FROM explanations"), [1]);
    project.dejavu(&format!("{check} --store-all")).gives(2, "cannot be used with");
}

#[test]
fn a_killed_run_is_whole_and_unfinished() {
    let project = Project::new();
    let mut live = project.start(Stdio::null());
    live.send("close,a\n");
    project.wait_for_verdicts(1);
    live.send(&"close,b\n".repeat(40_000));
    drop(live);
    assert_eq!(project.select::<String>("PRAGMA integrity_check"), ["ok"]);
    assert_eq!(project.select::<String>("SELECT status FROM runs"), ["unfinished"]);
    let counts = "SELECT count(*) FROM verdicts UNION SELECT violations FROM checks
                  UNION SELECT last_event FROM runs";
    assert_eq!(project.select::<i64>(counts).len(), 1);
    project.dejavu("report runs.db --out page.html").gives(0, "");
    assert!(project.read("page.html").contains("This run is unfinished"));
}

#[test]
fn readers_and_other_writers_work_during_a_run() {
    let project = Project::new();
    let mut writers = [(); 3].map(|()| project.start(Stdio::null()));
    writers.iter_mut().for_each(|writer| writer.send("close,a\n"));
    project.wait_for_verdicts(3);
    let reader = project.database();
    reader.execute_batch("BEGIN; SELECT count(*) FROM verdicts").unwrap();
    for _ in 0..10 {
        writers.iter_mut().for_each(|writer| writer.send(&"close,b\n".repeat(1000)));
    }
    project.dejavu("report runs.db --out page.html").gives(0, "");
    assert_eq!(writers.map(Live::end), [Some(1); 3]);
    assert_eq!(
        project.select::<i64>("SELECT count(*) FROM verdicts GROUP BY check_id"),
        [10_001; 3]
    );
}

/// Closing any handle of a file drops all POSIX locks that the process has on it.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
#[test]
fn a_run_survives_other_code_in_its_process_that_opens_the_store() {
    use dejavu_store::{Ending, Recorder, Run};
    let (project, spec) = (Project::new(), dejavu_syntax::parse(crate::SPEC).spec.unwrap());
    let mut recorder = Recorder::start(&project.path("runs.db"), &Run::new(&spec)).unwrap();
    fs::read(project.path("runs.db")).unwrap();
    project.dejavu("check files.qtl trace.csv --store runs.db").gives(1, "1 errors");
    assert!(project.path("runs.db-wal").exists(), "the other run took itself for the last");
    recorder.finish(&<_>::default(), &Ending::Finished).unwrap();
    assert_eq!(project.select::<String>("SELECT status FROM runs"), ["finished"; 2]);
}

#[test]
fn other_files_are_refused_untouched() {
    let made = |start: &[u8], sql: &str| {
        let project = Project::new();
        project.write("runs.db", start);
        project.database().execute_batch(sql).unwrap();
        fs::read(project.path("runs.db")).unwrap()
    };
    for (content, message) in [
        (made(b"", "CREATE TABLE runs (id)"), "not a verdict store"),
        (made(b"", "PRAGMA journal_mode = wal; CREATE TABLE a (b)"), "not a verdict store"),
        (made(VERSION_1, "PRAGMA user_version = 3"), "has version 3"),
        (b"open,a\n".repeat(200), "not a verdict store"),
        (b"x".to_vec(), "not a verdict store"),
    ] {
        let project = Project::new();
        project.write("runs.db", &content);
        project.dejavu("check files.qtl trace.csv --store runs.db").gives(2, message);
        project.dejavu("report runs.db --out page.html").gives(2, message);
        assert!(fs::read(project.path("runs.db")).unwrap() == content);
        assert_eq!(project.0.path().read_dir().unwrap().count(), 3);
    }
}

#[test]
fn no_output_overwrites_another_file_of_the_run() {
    let project = Project::new();
    project.write("runs.db", VERSION_1);
    for (arguments, message) in [
        ("--junit ./trace.csv", "overwrite an input"),
        ("--report files.qtl", "overwrite an input"),
        ("--report runs.db", "overwrite a database"),
        ("--report out --junit ./out", "two purposes"),
        ("--store out --result-file out", "two purposes"),
        ("--junit missing/out.xml", "cannot create"),
    ] {
        let run =
            project.dejavu(&format!("check files.qtl trace.csv {arguments}")).gives(2, message);
        assert_eq!(run.stdout, "");
    }
    project.dejavu("report runs.db --out runs.db").gives(2, "overwrite a database");
    assert!(fs::read(project.path("runs.db")).unwrap() == VERSION_1);
    assert_eq!([project.read("files.qtl"), project.read("trace.csv")], [crate::SPEC, crate::TRACE]);
}

/// The file stays as the first release wrote it.
#[test]
fn a_store_of_version_1_opens_whole_and_takes_more_runs() {
    let (old, new) = (Project::new(), Project::new());
    old.write("runs.db", VERSION_1);
    old.dejavu("report runs.db --out page.html").gives(0, "");
    assert!(fs::read(old.path("runs.db")).unwrap() == VERSION_1);
    for project in [&old, &new] {
        project.dejavu("check files.qtl trace.csv --store runs.db").gives(1, "1 errors");
    }
    let schema = "SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name";
    assert_eq!(old.select::<String>(schema), new.select::<String>(schema));
    assert_eq!(old.select::<i64>("SELECT sum(violations) FROM checks GROUP BY run_id"), [4, 4, 1]);
    old.dejavu("report runs.db --run 1 --out page.html").gives(0, "");
    let page = old.read("page.html");
    assert!(page.contains("call(7, 1.5)") && page.contains("Why at event 3"));
    old.dejavu("report runs.db --run 4 --out page.html").gives(2, "no run 4");
}
