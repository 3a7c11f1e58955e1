use crate::{budget, budget_of, subject};
use dejavu_analysis::estimate::{ERROR_BOUND, Estimate, Model, Products, simulate};
use dejavu_analysis::{Cause, Subject};
use dejavu_oracle::generate;
use dejavu_planner::Interpreter;
use fastrand::Rng;
use std::sync::Arc;

const DIE: &str = include_str!("../../../examples/die/model.csv");

fn monitor(subject: &Subject) -> Interpreter {
    Interpreter::new(Arc::new(dejavu_planner::compile(&subject.spec).unwrap()))
}

fn solve(subject: &Subject, model: &Model, steps: Option<usize>) -> f64 {
    let mut products = Products::new(subject, model, &budget()).unwrap();
    products.product(0, steps, &budget()).unwrap().solve(steps, &budget()).unwrap().probability
}

#[track_caller]
fn assert_chance(formula: &str, model: &str, steps: Option<usize>, expected: f64) {
    let subject = subject(&format!("prop p : {formula}"));
    let model = Model::read(model, &monitor(&subject), subject.is_timed()).unwrap();
    let found = solve(&subject, &model, steps);
    assert!((found - expected).abs() <= ERROR_BOUND * expected, "{found}");
}

#[test]
fn the_die_is_fair() {
    for face in 1..=6 {
        assert_chance(&format!("!roll({face})"), DIE, None, 1.0 / 6.0);
    }
    assert_chance("Forall x . roll(x) -> x < 5", DIE, None, 1.0 / 3.0);
    assert_chance("!roll(7)", DIE, None, 0.0);
    assert_chance("!Exists x . roll(x)", DIE, None, 1.0);
}

#[test]
fn steps_count_events() {
    assert_chance("!roll(1)", DIE, Some(3), 0.0);
    assert_chance("!roll(1)", DIE, Some(4), 0.125);
    assert_chance("!roll(1)", DIE, Some(usize::MAX), 1.0 / 6.0);
}

#[test]
fn rare_exits_and_endless_traces_are_solved() {
    let cycle = "a,b,0.999999999999,x\na,end,1e-12,bad\nb,a,0.999999999997,y\nb,end,3e-12,good";
    assert_chance("!bad", cycle, None, 0.25);
    assert_chance("!bad", "a,b,1e-15,bad\na,b,1,good\nb,b,1,idle", None, 1e-15);
    assert_chance("!bad", "a,a,0.999999,idle\na,a,0.000001,bad", None, 1.0);
}

#[test]
fn delays_decide_time_bounds() {
    let waiting = "s,w,1,ask,0\nw,w,1/2,wait,2.5\nw,end,1/2,reply,0";
    assert_chance("reply -> P[<=5] ask", waiting, None, 0.125);
}

#[test]
fn a_model_is_read_as_spreadsheets_save_it() {
    let saved = "\u{feff}From,To,Probability,Event,,\r\n\r\n s , t , 1/4 , a , TRUE ,\r\n,,,\r\ns,t,0.75,b,,\r\n";
    assert_chance("!a(\"true\")", saved, None, 0.25);
    assert_chance("!a(\" x\")", "s,t,1/4,a,\" x\"\ns,t,3/4,a, x", None, 0.25);
}

#[test]
fn a_bad_model_is_refused_with_its_line() {
    let monitor = monitor(&subject("prop p : Forall x . a(x) -> x > 0"));
    for (model, message) in [
        (
            "s,t,1,b\r\n\r\nt,s,0.5,b\r\nt,s,0.4,b",
            "line 3: the probabilities of state `t` sum to 0.9, not 1",
        ),
        ("s,t,1,b\nt,s,-1,b", "line 2: `-1` is no probability"),
        ("s,t,NaN,b", "line 1: `NaN` is no probability"),
        ("s;t;1;b", "line 1: this row has fewer than four fields"),
        ("s,t,1,A,1", "differs from `a` only in letter case"),
        ("s,t,1,a,1,2", "line 1: "),
        ("s,t,1,a,high", "number"),
        ("s,t,1,b,\"x\nt,u,1,a,0", "line 1: a quote is not closed"),
        ("s,t,1,b, \"x\"", "line 1: a quote must come right after"),
        ("", "no rows"),
    ] {
        let error = Model::read(model, &monitor, false).err().unwrap().message;
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn simulation_serves_where_the_product_is_too_large() {
    let subject = subject("prop p : Forall x . a(x) -> !@ P a(x)");
    let rows: String = (0..40).map(|value| format!("s,s,1/40,a,{value}\n")).collect();
    let model = Model::read(&rows, &monitor(&subject), false).unwrap();
    let mut products = Products::new(&subject, &model, &budget()).unwrap();
    assert_eq!(products.product(0, Some(8), &budget_of(5000)).err().unwrap().cause, Cause::Size);
    let run = || simulate(&model, &monitor(&subject), (2000, 1), Some(8), &budget()).unwrap()[0];
    let Estimate { low, high, .. } = run();
    let exact = 1.0 - (0..8).map(|taken| 1.0 - f64::from(taken) / 40.0).product::<f64>();
    assert!(low < exact && exact < high && high - low < 0.05, "{low} {exact} {high}");
    assert_eq!(run(), run());
}

/// A chain with one path is a trace, so the circuit must fail exactly where the evaluator does.
#[test]
fn a_certain_trace_fails_where_the_naive_evaluator_says() {
    let cases = crate::cases(150);
    let mut checked = 0;
    for seed in 0..cases {
        let mut case = generate::case(seed);
        case.trace.truncate(Rng::with_seed(seed).usize(3..12));
        let Some(spec) = dejavu_syntax::parse(&case.spec).spec else { continue };
        let Ok(subject) = Subject::new(spec) else { continue };
        let Some(verdicts) = crate::verdicts(&subject, 0, &case.trace) else { continue };
        let times: Vec<f64> = case.trace.iter().map(|event| event.time.parse().unwrap()).collect();
        let row = |(at, event): (usize, &dejavu_oracle::Event)| {
            let time = (times[at] - times[at.saturating_sub(1)]).max(0.0).to_string();
            format!("{at},{},1,{}\n", at + 1, dejavu_oracle::Event { time, ..event.clone() })
        };
        let rows: String = case.trace.iter().enumerate().map(row).collect();
        let model = Model::read(&rows, &monitor(&subject), true).unwrap();
        let passed = verdicts.iter().take_while(|&&holds| holds).count();
        assert_eq!(solve(&subject, &model, Some(passed)), 0.0, "{case}");
        assert_eq!(
            solve(&subject, &model, Some(passed + 1)),
            f64::from(passed < verdicts.len()),
            "{case}"
        );
        checked += 1;
    }
    assert!(checked >= cases / 2);
}

#[test]
fn no_probability_for_prism_is_above_one() {
    let subject = subject("prop p : !bad");
    for count in 1..40 {
        let rows = format!("a,b,1/{count},good\n").repeat(count);
        let model = Model::read(&rows, &monitor(&subject), false).unwrap();
        let mut products = Products::new(&subject, &model, &budget()).unwrap();
        let text = products.product(0, None, &budget()).unwrap().prism_transitions();
        for line in text.lines().skip(1) {
            let probability: f64 = line.rsplit(' ').next().unwrap().parse().unwrap();
            assert!((1.0 - 1e-12..=1.0).contains(&probability), "{count}: {line}");
        }
    }
}
