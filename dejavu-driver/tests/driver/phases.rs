use crate::support::{Files, Run, Setup};
use dejavu_driver::Status;
use dejavu_runtime::phase::{Next, Numbering, Phase, PhaseError, Pipeline};
use dejavu_runtime::{EventSignature, Time};

/// Turns `shut(file, times)` into that many `close(file)`, and notes the verdict before each event.
struct Shut {
    numbering: Numbering,
    held: Vec<bool>,
}

fn shut(numbering: Numbering) -> Shut {
    Shut { numbering, held: Vec::new() }
}

impl Phase for Shut {
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError> {
        self.held.extend(next.verdicts().holds("opened"));
        match (name, values) {
            ("shut", [file, times]) => {
                (0..times.parse::<u8>()?).try_for_each(|_| next.emit("close", &[file], time))
            }
            ("careless", _) => next.emit("close", &[], time).or(Ok(())),
            _ => next.emit(name, values, time),
        }
    }

    fn inputs(&self) -> Vec<EventSignature> {
        vec![EventSignature::new("shut", &["path", "times"])]
    }

    fn numbering(&self) -> Numbering {
        self.numbering
    }
}

/// Turns each event into `shut` of its name, twice.
struct Twice;

impl Phase for Twice {
    fn process(
        &mut self,
        name: &str,
        _: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError> {
        next.emit("shut", &[name, "2"], time)
    }

    fn supplies_times(&self) -> bool {
        true
    }
}

fn run(phase: &mut dyn Phase, name: &str, log: &str) -> Run {
    Setup::new(name, log, "").run_with(Some(phase), &mut Files::default())
}

fn numbers(run: &Run) -> String {
    run.out.lines().filter_map(|line| Some(line.split_once("event number ")?.1)).collect()
}

#[test]
fn event_numbers_count_emitted_or_raw_events() {
    let log = "shut;a;0\nshut;a;0\nshut;a;2;;\nshut;a;0\n";
    let emitted = run(&mut shut(Numbering::Emitted), "t.csv", log);
    assert_eq!(numbers(&emitted), "1:2:");
    assert!(
        emitted.out.contains("close(a)\n    at t.csv:3") && emitted.out.contains("Processed 2")
    );
    let raw = run(&mut shut(Numbering::Raw), "t.csv", log);
    assert_eq!(numbers(&raw), "3:3:");
    assert!(raw.out.contains("Processed 4"));
}

#[test]
fn inputs_select_named_fields() {
    let log = r#"{"event":"shut","times":1,"path":"a"}"#;
    assert!(run(&mut shut(Numbering::Raw), "t.jsonl", log).out.contains("close(a)"));
}

#[test]
fn a_phase_reads_the_last_verdicts() {
    let mut phase = shut(Numbering::Emitted);
    run(&mut phase, "t.csv", "tick\nclose,a\ntick\ntick\n#init#\ntick\n");
    assert_eq!(phase.held, [false, true, false, true, false]);
}

#[test]
fn errors_name_the_line_of_the_raw_event() {
    for (log, error) in [("tick\nshut,a,x", "invalid digit"), ("tick\ncareless", "`close` takes 1")]
    {
        let run = run(&mut shut(Numbering::Emitted), "t.csv", log);
        assert_eq!(run.status, Status::Error);
        assert!(run.err.starts_with(&format!("t.csv:2: {error}")), "{}", run.err);
    }
}

#[test]
fn a_phase_may_supply_the_times() {
    let setup = Setup::new("t.csv", "a", "--allow-vacuous");
    let status = |phase| setup.run_with(Some(phase), &mut Files::with_time_bound()).status;
    let (mut without, mut with) = (shut(Numbering::Raw), Twice);
    assert_eq!((status(&mut without), status(&mut with)), (Status::Error, Status::Passed));
}

#[test]
fn phases_stack_with_and_without_the_driver() {
    let stack = || Twice.then(shut(Numbering::Raw));
    assert_eq!(numbers(&run(&mut stack(), "t.csv", "a\nb\n")), "1:2:3:4:");

    let mut pipeline = Pipeline::new(stack(), Files::default());
    let violations = pipeline.feed("a", &[], Time::ZERO).unwrap();
    assert_eq!((violations.len(), violations[0].bindings[0].value.as_deref()), (2, Some("a")));
    assert_eq!([violations[0].number, violations[1].number], [1, 2]);
    assert_eq!(pipeline.verdicts().holds("opened"), Some(false));
    assert_eq!(pipeline.verdicts().holds("other"), None);
}
