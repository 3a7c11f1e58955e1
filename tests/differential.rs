//! Random specs and traces through the naive evaluator, the interpreter and generated code.
//!
//! `DEJAVU_CASES` sets the number of cases and `DEJAVU_SEED` the seed of the first one.

use dejavu_codegen::emit;
use dejavu_oracle::{Case, Event, Fault, Oracle, Scratch, generate, must_accept, shrink};
use dejavu_planner::{Interpreter, Layouts, Plan, Strategy};
use dejavu_runtime::{EventError, Monitor, Violation};
use dejavu_syntax::ast::{FormulaKind, Quantifier};
use dejavu_syntax::{Diagnostic, Spec};
use std::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Once};
use std::{env, fs, thread};

/// A test stops at this many failures, each of which takes time to shrink.
const MOST_FAILURES: usize = 5;
const CASES: u64 = 1500;

type Verdict = Result<Vec<Violation>, EventError>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Refusal,
    Panic,
    InputError,
    Verdict,
    Bindings,
    Resumption,
}

struct Failure {
    kind: Kind,
    detail: String,
}

fn seeds(default_count: u64) -> Range<u64> {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = setting("DEJAVU_SEED", 0);
    first..first + setting("DEJAVU_CASES", default_count)
}

fn all_layouts(seed: u64) -> [Layouts; 5] {
    [Layouts::Best, Layouts::Tables, Layouts::KeyedSets, Layouts::SingleSets, Layouts::Mixed(seed)]
}

fn compile_with(spec: &Spec, layouts: Layouts) -> Result<Plan, Vec<Diagnostic>> {
    dejavu_planner::compile_with(spec, &Strategy { layouts, ..Strategy::default() })
}

fn parse(text: &str) -> Spec {
    let parsed = dejavu_syntax::parse(text);
    parsed.spec.unwrap_or_else(|| panic!("{text}\n{:#?}", parsed.diagnostics))
}

/// A monitor that is `disturbed` sweeps its codes and is restored from its state, again and again.
fn run(mut monitor: impl Monitor, trace: &[Event], disturbed: bool) -> Vec<Verdict> {
    let signature = monitor.signature();
    let step = |(position, event): (usize, &Event)| {
        if disturbed && position % 3 == 1 {
            monitor.sweep();
        }
        if disturbed && position % 7 == 5 {
            monitor.load(monitor.save()).unwrap();
        }
        let index = signature.events.iter().position(|known| known.name == event.name);
        let values: Vec<_> = event.values.iter().map(String::as_str).collect();
        monitor.step(index, &values, event.time.parse().unwrap()).map(<[_]>::to_vec)
    };
    trace.iter().enumerate().map(step).collect()
}

/// Turns a panic into a failure, without printing it: shrinking repeats it hundreds of times.
fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    thread_local!(static CAUGHT: Cell<Option<String>> = const { Cell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| match CAUGHT.take() {
            Some(_) => CAUGHT.set(Some(info.to_string())),
            None => print(info),
        }));
    });
    CAUGHT.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let detail = CAUGHT.take().unwrap_or_default();
    result.map_err(|_| Failure { kind: Kind::Panic, detail })
}

fn check(spec: &Spec, oracle: &Oracle, trace: &[Event], layouts: Layouts) -> Result<(), Failure> {
    let plan = match catch(|| compile_with(spec, layouts))? {
        Ok(plan) => Arc::new(plan),
        Err(errors) if must_accept(spec) || errors[0].labels.is_empty() => {
            return Err(Failure { kind: Kind::Refusal, detail: errors[0].message.clone() });
        }
        Err(_) => return Ok(()),
    };
    let verdicts = catch(|| run(Interpreter::new(plan.clone()), trace, false))?;
    let disturbed = catch(|| run(Interpreter::new(plan), trace, true))?;
    if let Some((line, differing)) =
        (1..).zip(verdicts.iter().zip(&disturbed)).find(|(_, (a, b))| a != b)
    {
        return Err(Failure {
            kind: Kind::Resumption,
            detail: format!("line {line}: {differing:?}"),
        });
    }
    let mut step = 0;
    for (line, (verdict, faults)) in (1..).zip(verdicts.iter().zip(oracle.faults())) {
        step += usize::from(faults.is_empty());
        let judged = match verdict {
            Ok(violations) if faults.is_empty() => judge(spec, oracle, step, violations),
            Err(error) if faults.contains(&fault(error)) => Ok(()),
            _ => Err((Kind::InputError, format!("the faults {faults:?}"))),
        };
        judged.map_err(|(kind, expected)| Failure {
            kind,
            detail: format!("line {line}: expected {expected}, found {verdict:?}"),
        })?;
    }
    Ok(())
}

fn fault(error: &EventError) -> Fault {
    match error {
        EventError::Arity { .. } => Fault::Arity,
        EventError::NotANumber { .. } => Fault::NotANumber,
        EventError::TimeWentBack { .. } => Fault::TimeWentBack,
    }
}

/// On a mismatch, says what was expected.
fn judge(
    spec: &Spec,
    oracle: &Oracle,
    step: usize,
    violations: &[Violation],
) -> Result<(), (Kind, String)> {
    let name = |&index: &usize| (index, spec.properties[index].name.text.as_str());
    let expected: Vec<_> = oracle.violated(step).iter().map(name).collect();
    if !violations.iter().map(|v| (v.index, v.property.as_str())).eq(expected.iter().copied()) {
        return Err((Kind::Verdict, format!("the violations {expected:?}")));
    }
    for Violation { property, index, bindings, .. } in violations {
        let given: Vec<_> = bindings.iter().map(|b| (&*b.variable, b.value.as_deref())).collect();
        let outermost = &spec.properties[*index].formula.kind;
        let needed =
            matches!(outermost, FormulaKind::Quantified { quantifier: Quantifier::Forall, .. });
        if (needed && given.is_empty()) || !oracle.is_witness(*index, step, &given) {
            return Err((Kind::Bindings, format!("values for which {property} fails")));
        }
    }
    Ok(())
}

fn first_failure(case: &Case, layouts: &[Layouts]) -> Option<(Layouts, Failure)> {
    let spec = parse(&case.spec);
    let oracle = Oracle::new(&spec, &case.trace);
    layouts.iter().find_map(|&l| Some((l, check(&spec, &oracle, &case.trace, l).err()?)))
}

/// Prints the smallest form of the case, if it fails.
fn fails(seed: u64, case: Case) -> bool {
    let Some((layouts, first)) = first_failure(&case, &all_layouts(seed)) else { return false };
    let failure = |case: &Case| first_failure(case, &[layouts]).map(|(_, failure)| failure);
    let small = shrink(case, |case| failure(case).is_some_and(|f| f.kind == first.kind));
    let Failure { kind, detail } = failure(&small).unwrap_or(first);
    println!("=== DEJAVU_SEED={seed}, {layouts:?}: {kind:?}\n{detail}\n{small}");
    true
}

#[test]
fn the_interpreter_agrees_with_the_naive_evaluator() {
    let search = || {
        seeds(CASES).filter(|&seed| fails(seed, generate::case(seed))).take(MOST_FAILURES).collect()
    };
    // The naive evaluator follows a rule back through the whole trace.
    let searcher = thread::Builder::new().stack_size(256 << 20).spawn(search).unwrap();
    let failed: Vec<_> = searcher.join().unwrap();
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
}

/// A spec for each rule of the planner that random specs seldom meet.
fn planner_rules() -> Vec<(String, String)> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/planner_rules");
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut specs: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "qtl"))
        .map(|path| {
            (path.file_stem().unwrap().display().to_string(), fs::read_to_string(path).unwrap())
        })
        .collect();
    specs.sort();
    specs
}

#[test]
fn each_planner_rule_agrees_with_the_naive_evaluator() {
    let seeds = seeds(CASES);
    let seeds = seeds.start..seeds.start + (seeds.end - seeds.start).div_ceil(50);
    let mut specs = planner_rules();
    specs.retain(|(_, spec)| seeds.clone().any(|seed| fails(seed, generate::case_for(spec, seed))));
    assert!(specs.is_empty(), "these fail: {specs:#?}");
}

/// The plans show that each spec does meet its rule.
#[test]
fn each_planner_rule_applies() {
    for (name, spec) in planner_rules() {
        let plan = compile_with(&parse(&spec), Layouts::Best).unwrap().describe();
        insta::with_settings!({ snapshot_path => "planner_rules", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, plan);
        });
    }
}

/// Runs one monitor on one trace, restores it again and again, and prints what `transcript` does.
const MAIN: &str = r#"
fn run(mut monitor: impl dejavu_runtime::Monitor, trace: &str) {
    let signature = monitor.signature();
    println!("{signature:?} {:?} {:?}", monitor.storage(), monitor.labels());
    for (position, line) in trace.lines().enumerate() {
        if position % 5 == 3 {
            monitor.load(monitor.save()).unwrap();
        }
        let fields: Vec<_> = line.split(',').collect();
        let [name, values @ .., time] = &fields[..] else { panic!("{line}") };
        let index = signature.events.iter().position(|known| known.name == *name);
        println!("{:?}", monitor.step(index, values, time.parse().unwrap()));
    }
}

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    match arguments[1].as_str() {
        ARMS
        other => panic!("{other}"),
    }
}
"#;

fn transcript(monitor: impl Monitor, trace: &[Event]) -> Vec<String> {
    let signature =
        format!("{:?} {:?} {:?}", monitor.signature(), monitor.storage(), monitor.labels());
    let verdicts = run(monitor, trace, false).into_iter().map(|verdict| format!("{verdict:?}"));
    [signature].into_iter().chain(verdicts).collect()
}

/// The other test checks the interpreter on these seeds, so the same answers are the right ones.
#[test]
fn generated_code_agrees_with_the_interpreter_and_has_no_warnings() {
    let (mut cases, mut modules, mut arms) = (Vec::new(), Vec::new(), String::new());
    // Half of the random cases get the layouts that users get.
    let layouts = |seed| *all_layouts(seed).get(seed as usize % 8).unwrap_or(&Layouts::Best);
    let random = seeds(150).map(|seed| (seed, layouts(seed), generate::case(seed)));
    let rules = (u64::MAX / 2..).zip(planner_rules());
    let rules =
        rules.map(|(seed, (_, spec))| (seed, Layouts::Best, generate::case_for(&spec, seed)));
    for (seed, layouts, case) in random.chain(rules) {
        let Ok(plan) = compile_with(&parse(&case.spec), layouts) else { continue };
        let module = format!("differential::m{}", modules.len());
        arms += &format!("\"{seed}\" => run({module}::Monitor::default(), &arguments[2]),\n");
        modules.push(emit::monitor(&plan));
        let expected = transcript(Interpreter::new(Arc::new(plan)), &case.trace);
        cases.push((seed, format!("{layouts:?}, {module}"), case, expected));
    }
    let (temporary, main) = (env!("CARGO_TARGET_TMPDIR"), MAIN.replace("ARMS", &arms));
    let scratch = Scratch::new(temporary, "differential", &["dejavu-runtime"], &modules, &main);
    let binary = scratch.build();
    for (seed, place, mut case, expected) in cases {
        let trace: String = case.trace.iter().map(|event| format!("{event}\n")).collect();
        let output = Command::new(&binary).arg(seed.to_string()).arg(trace).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(output.stdout), String::from_utf8(output.stderr));
        let (stdout, stderr) = (stdout.unwrap(), stderr.unwrap());
        let mut found = stdout.lines();
        for (line, expected) in expected.iter().enumerate() {
            let found = found.next().unwrap_or(&stderr);
            if found != expected {
                case.trace.truncate(line);
                panic!("DEJAVU_SEED={seed}, {place}\nexpected {expected}\nfound {found}\n{case}");
            }
        }
    }
    scratch.lint();
}
