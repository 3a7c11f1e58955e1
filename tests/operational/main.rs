//! The operational language, through the interpreter and through generated code.

mod cases;
mod random;
mod transcript;

use cases::{CASES, SPEC};
use dejavu_codegen::SpecFile;
use dejavu_operational::{Interpreter, Program, ProgramFile, compile, emit};
use dejavu_oracle::Scratch;
use dejavu_oracle::corpus::{root, shared, violations};
use dejavu_runtime::phase::Phase;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use transcript::transcript;

fn program(source: &str) -> Program {
    let compiled = compile(source, &dejavu_syntax::parse(SPEC).spec.unwrap());
    let errors = dejavu_syntax::render(&compiled.diagnostics, "case", source, false);
    compiled.program.unwrap_or_else(|| panic!("{errors}"))
}

fn interpreted(source: &str, inputs: &[String]) -> String {
    let program = std::sync::Arc::new(program(source));
    transcript(|| Interpreter::new(program.clone()), inputs)
}

/// The inputs of a case, and what each must give.
fn columns(table: &str) -> (Vec<String>, Vec<&str>) {
    let rows = table.lines().map(|line| line.trim_start().split_once(" =>").unwrap());
    rows.map(|(input, output)| (input.to_owned(), output.trim_start())).unzip()
}

#[test]
fn the_interpreter_gives_the_known_outputs() {
    for (source, table) in CASES {
        let (inputs, expected) = columns(table);
        let found = interpreted(source, &inputs);
        for ((input, expected), found) in inputs.iter().zip(expected).zip(found.lines()) {
            match expected.strip_prefix('!') {
                Some(cause) => {
                    assert!(found.starts_with('!') && found.contains(cause), "{input}: {found}")
                }
                None => assert_eq!(found, expected, "{input}"),
            }
        }
    }
}

#[test]
fn generated_code_is_clean_and_agrees_with_the_interpreter() {
    let count =
        std::env::var("DEJAVU_CASES").map_or(6, |cases| cases.parse::<u64>().unwrap().div_ceil(50));
    let known = CASES.iter().map(|(source, table)| (source.to_string(), columns(table).0));
    let cases: Vec<_> = known.chain((0..count).map(random::case)).collect();
    let modules: Vec<_> = cases.iter().map(|(source, _)| emit(&program(source))).collect();
    let arm =
        |n| format!("{n} => transcript(programs::m{n}::Operational::default, &inputs[1..]),\n");
    let main = format!(
        "{}\nfn main() {{
            let inputs = Vec::from_iter(std::env::args().skip(1));
            print!(\"{{}}\", match inputs[0].parse().unwrap() {{ {} _ => panic!() }});
        }}",
        include_str!("transcript.rs"),
        (0..cases.len()).map(arm).collect::<String>(),
    );
    let scratch =
        Scratch::new(env!("CARGO_TARGET_TMPDIR"), "programs", &["dejavu-runtime"], &modules, &main);
    let binary = scratch.build();
    for (number, (source, inputs)) in cases.iter().enumerate() {
        let output = Command::new(&binary).arg(number.to_string()).args(inputs).output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            interpreted(source, inputs),
            "{source}"
        );
    }
    scratch.lint();
}

#[test]
fn a_state_of_format_1_loads_into_its_own_program_only() {
    let source = "on e(k: str) n[k]: int := n[k] + 1 output o(n[k])";
    let state = b"\x01\x9d\x4e\x4d\x5b\xfa\x2b\xcd\xf7\
        \x01\0\0\0\0\0\0\0n\x01\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0a\x02\0\0\0\0\0\0\x0041";
    let load = |source: &str, state: &[u8]| {
        let mut phase = Interpreter::new(program(source).into());
        phase.load(state).map(|()| phase).map_err(|error| error.to_string())
    };
    let resumed = transcript(|| load(source, state).unwrap(), &["e,a".into()]);
    assert!(resumed.starts_with("o,42\n"));
    assert!(load(&format!("// A comment.\n{}", source.replace(' ', "\n  ")), state).is_ok());
    assert!(load(&source.replace('1', "2"), state).unwrap_err().contains("another operational"));
    assert!(load(source, &[&[2], &state[1..]].concat()).unwrap_err().contains("format 2"));
    assert!((0..state.len()).all(|length| load(source, &state[..length]).is_err()));
}

/// A program and its spec, with a trace and its number of violations if it has them.
type Pair = (PathBuf, PathBuf, Option<(PathBuf, usize)>);

/// The example, and the pairs of `../shared/corpus` where that exists.
fn pairs() -> Vec<Pair> {
    let quota = root().join("examples/quota");
    let trace = Some((quota.join("trace.csv"), 2));
    let mut pairs = vec![(quota.join("spec.pqtl"), quota.join("spec.qtl"), trace)];
    if let Some(shared) = shared() {
        for line in fs::read_to_string(shared.join("two-phase.tsv")).unwrap().lines().skip(1) {
            let fields: Vec<_> = line.split('\t').collect();
            let trace = Some((shared.join(fields[2]), fields[3].parse().unwrap()));
            pairs.push((shared.join(fields[0]), shared.join(fields[1]), trace));
        }
        let files =
            fs::read_dir(shared.join("tp-dejavu/specs")).unwrap().map(|it| it.unwrap().path());
        let programs = files.filter(|path| path.extension().is_some_and(|it| it == "pqtl"));
        pairs.extend(programs.map(|path| (path.clone(), path.with_extension("qtl"), None)));
    }
    pairs
}

#[test]
fn every_pair_compiles_and_has_its_violations_in_both_back_ends() {
    let (pairs, mut modules, mut arms) = (pairs(), Vec::new(), String::new());
    for (n, (program, spec, _)) in pairs.iter().enumerate() {
        let spec = SpecFile::load(spec).unwrap();
        modules.push(emit(&ProgramFile::load(program, &spec.spec).unwrap().program));
        modules.push(dejavu_codegen::emit::monitor(&spec.plan));
        let (phase, monitor) = (2 * n, 2 * n + 1);
        arms += &format!(
            "\"{n}\" => main_with(m{phase}::Operational::default(), m{monitor}::Monitor::default()),\n"
        );
    }
    let main = format!(
        "use {{dejavu_driver::main_with, pairs::*}};
        fn main() -> std::process::ExitCode {{
            match std::env::var(\"PAIR\").unwrap().as_str() {{ {arms} _ => panic!() }}
        }}"
    );
    let dependencies = ["dejavu-driver", "dejavu-runtime"];
    let binary =
        Scratch::new(env!("CARGO_TARGET_TMPDIR"), "pairs", &dependencies, &modules, &main).build();
    for (n, (program, spec, trace)) in pairs.iter().enumerate() {
        let Some((trace, count)) = trace else { continue };
        let mut check = Command::new(env!("CARGO_BIN_EXE_dejavu"));
        let checked = check
            .arg("check")
            .args([spec, trace])
            .arg("--operational")
            .arg(program)
            .output()
            .unwrap();
        assert_eq!(violations(&checked.stdout).len(), *count, "{trace:?}");
        assert_eq!(checked.status.code(), Some((*count > 0).into()), "{trace:?}");
        let generated =
            Command::new(&binary).arg(trace).env("PAIR", n.to_string()).output().unwrap();
        assert!(
            (generated.stdout, generated.status) == (checked.stdout, checked.status),
            "{trace:?}"
        );
    }
}
