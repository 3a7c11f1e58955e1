//! What a user sees when a checkpoint and a spec differ.

use crate::support::{DEJAVU, Folder, interpreter, tests_folder};
use dejavu_runtime::snapshot::{Manifest, Persist, Snapshot};
use std::fs;
use std::process::Command;

const OPENED: &str = "prop opened : Forall f . close(f) -> P open(f)\n";
const READABLE: &str = "prop readable : Forall f . read(f) -> P open(f)\n";
const HEAD: &str = "open,a,1\nread,a,2\nclose,b,3\n";
const WHOLE: &str = "open,a,1\nread,a,2\nclose,b,3\nclose,a,4\nread,a,5\n";

fn after_head(spec: &str) -> Folder {
    let folder = Folder::new();
    folder.check(spec, HEAD, "").gives(1, "1 errors");
    folder
}

#[test]
fn a_new_property_is_refused_or_starts_afresh() {
    let (folder, both) = (after_head(OPENED), [READABLE, OPENED].concat());
    let saved = folder.read("checkpoint");
    let refused = folder.check(&both, WHOLE, "").gives(2, "no history for `readable`");
    refused.gives(2, "--allow-new-properties");
    assert_eq!(folder.read("checkpoint"), saved);

    let run = folder.check(&both, HEAD, "--allow-new-properties --report page.html");
    assert!(String::from_utf8(folder.read("page.html")).unwrap().contains(">Not exercised<"));
    run.gives(1, "starting afresh, with no history: `readable`\n")
        .gives(1, "readable not exercised");
    let run = folder.check(&both, WHOLE, "").gives(1, "2 errors");
    assert!(run.violations == [(5, "readable".into())] && !run.messages.contains("afresh"));
}

/// Its `readable` began after `HEAD`, and has seen `open,c,4`.
#[test]
fn a_checked_in_checkpoint_with_a_late_start_resumes() {
    let folder = Folder::new();
    let saved = fs::read(tests_folder().join("checkpoints/2/late_start/checkpoint")).unwrap();
    folder.write("checkpoint", saved);
    let trace = format!("{HEAD}open,c,4\nclose,a,5\nread,c,6\nread,a,7\n");
    let run = folder.check(&[OPENED, READABLE].concat(), &trace, "").gives(1, "2 errors");
    assert_eq!(run.violations, [(7, "readable".into())]);
}

#[test]
fn a_property_whose_events_would_be_read_from_other_fields_is_changed() {
    let declared = "event grant(user, role), use(user, role), halt
        prop ok : Forall u . Forall r . use(u, r) -> P grant(u, r)  prop runs : !halt";
    let inferred = "prop ok : Forall user . use(user) -> P grant(user)  prop runs : !halt";
    let json = |event| format!(r#"{{"event":"{event}","user":"ann","role":"admin"}}"#) + "\n";
    let csv = |event| format!("{event},ann,admin\n");
    let traces = [
        [json("grant"), json("use")],
        ["event,user,role\n".to_owned() + &csv("grant"), csv("use")],
    ];
    for [head, rest] in traces {
        for (spec, edited) in [
            (declared, declared.replace("user, role", "role, user")),
            (inferred, inferred.replace("user", "role")),
        ] {
            let folder = Folder::new();
            let check = |spec: &str, trace: &str, flags: &str| {
                folder.write("spec.qtl", spec);
                folder.write("log", trace);
                let arguments =
                    format!("check spec.qtl log --checkpoint saved --format json {flags}");
                folder.run(&mut Command::new(DEJAVU), &arguments)
            };
            check(spec, &head, "").gives(0, "");
            let whole = head.clone() + &rest;
            check(&edited, &whole, "")
                .gives(2, "no history for `ok`")
                .gives(2, "names of parameters");
            check(&spec.replace("prop ok", "prop fine"), &whole, "").gives(0, "");
            check(&edited, &whole, "--allow-new-properties --allow-vacuous")
                .gives(0, "no history: `ok`\n");
        }
    }
}

#[test]
fn a_changed_property_is_new_under_its_old_name() {
    let (folder, changed) = (after_head(OPENED), OPENED.replace("P ", "@ P "));
    folder.check(&changed, WHOLE, "").gives(2, "no history for `opened`");
    let run = folder.check(&changed, HEAD, "--allow-new-properties --report page.html");
    run.gives(2, "no property was exercised");
    assert!(String::from_utf8(folder.read("page.html")).unwrap().contains("Nothing was checked"));
    assert_eq!(folder.check(&changed, WHOLE, "").violations, [(4, "opened".into())]);
}

#[test]
fn names_macros_and_removals_need_no_flag() {
    let folder = after_head(&[READABLE, OPENED].concat());
    let edited = "pred known(file) = P open(file)  prop closable : Forall g . close(g) -> known(g)";
    let run = folder.check(edited, WHOLE, "").gives(1, "no longer counted: `readable`\n");
    assert!(run.gives(1, "1 errors").violations.is_empty());
}

#[test]
fn a_copy_of_a_property_has_a_history_of_its_own() {
    let rule = "prop first : Forall f . close(f) -> up(f) where up(f) := open(f) | @ up(f)\n";
    let (folder, both) = (after_head(rule), rule.replace("first", "copy") + rule);
    folder.check(&both, HEAD, "--allow-new-properties").gives(1, "no history: `copy`");
    assert_eq!(folder.check(&both, WHOLE, "").violations, [(4, "copy".into())]);
}

#[test]
fn format_1_survives_edits_once_it_has_been_resumed() {
    let (case, folder) = (tests_folder().join("checkpoints/1/tables"), Folder::new());
    let [spec, trace] =
        ["spec.qtl", "before.timed.csv"].map(|name| fs::read_to_string(case.join(name)).unwrap());
    folder.write("checkpoint", fs::read(case.join("checkpoint")).unwrap());
    let edited = spec.replace("prop ", "prop new_");
    folder.check(&edited, &trace, "--allow-new-properties").gives(2, "resume it once");
    folder.check(&spec, &trace, "").gives(1, "resuming");
    folder.check(&edited, &trace, "").gives(1, "resuming");
}

#[test]
fn other_rules_or_relations_are_refused() {
    type Change = fn(&mut Manifest);
    let changes: [(Change, _); 4] = [
        (|it| it.edition += 1, "a later release wrote it"),
        (|it| it.properties[0].keys.storage += 1, "stores `opened` in another way"),
        (|it| it.relations[0] += 1, "nothing is saved for `P open(f)`"),
        (|it| it.properties[0].cohort += 1, "damaged"),
    ];
    for (change, message) in changes {
        let folder = after_head(OPENED);
        let mut snapshot = Snapshot::from_bytes(&folder.read("checkpoint")).unwrap();
        change(snapshot.manifest.as_mut().unwrap());
        folder.write("checkpoint", snapshot.into_bytes());
        folder.check(OPENED, WHOLE, "--allow-new-properties").gives(2, message);
    }
}

/// Alone, `copies` is stored as sets. The reads of `visits` make tables the better choice.
#[test]
fn generate_makes_a_monitor_that_suits_a_checkpoint() {
    let copies = "prop copies : Forall m . Forall e . (q(m) & P (p(m) & @ P p(e))) -> @ P q(e)\n";
    let visits = "prop visits : Forall e . Forall m . P (p(m) & @ P p(e)) -> P r(m, e)\n";
    let folder = Folder::new();
    folder.check(&[copies, visits].concat(), "p,a,1\np,b,2\n", "").gives(1, "1 errors");
    let error = interpreter(copies).unwrap().restore(&folder.read("checkpoint")).unwrap_err();
    assert!(error.to_string().contains("`dejavu generate --for-checkpoint FILE`"), "{error}");

    let run = folder.check(copies, "p,a,1\np,b,2\nq,b,3\n", "");
    assert_eq!(run.violations, [(3, "copies".into())]);
    let generate = |flags| {
        folder.run(Command::new(DEJAVU).args(["generate", "spec.qtl", "--out", "crate"]), flags)
    };
    generate("--for-checkpoint spec.qtl").gives(2, "not a checkpoint");
    generate("--for-checkpoint checkpoint").gives(0, "Generated");
    generate("--check").gives(1, "out of date");
}

#[test]
fn no_output_overwrites_a_checkpoint() {
    let folder = after_head(OPENED);
    let saved = folder.read("checkpoint");
    for flag in ["--result-file", "--junit", "--report", "--store"] {
        let arguments = format!("check spec.qtl trace.timed.csv {flag} checkpoint");
        folder.run(&mut Command::new(DEJAVU), &arguments).gives(2, "it is a checkpoint");
        assert_eq!(folder.read("checkpoint"), saved);
    }
}
