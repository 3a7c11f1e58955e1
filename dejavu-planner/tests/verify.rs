//! A plan that a faulty planner might make is refused. Each fault is put into the plan of every spec of
//! `tests/planner_rules`, at every place where it can be.

use dejavu_planner::plan::{Change, Layout, Moment, Op, Program, TableLayout};
use dejavu_planner::{Plan, compile};
use dejavu_runtime::Type;
use std::fs;
use std::path::Path;

fn programs() -> Vec<Program> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/planner_rules");
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let specs = paths.filter(|path| path.extension().is_some_and(|extension| extension == "qtl"));
    let plan =
        |path| compile(&dejavu_syntax::parse(&fs::read_to_string(path).unwrap()).spec.unwrap());
    specs.map(|path| Program::clone(&plan(path).unwrap())).collect()
}

/// `fault` breaks the program at a numbered place, and says whether it could.
#[track_caller]
fn assert_refused(causes: &[&str], fault: impl Fn(&mut Program, usize) -> Option<()>) {
    let mut count = 0;
    for program in programs() {
        for place in 0..program.steps().flatten().count() + 8 * program.relations.len() {
            let mut broken = program.clone();
            if fault(&mut broken, place).is_some() {
                let found = Plan::verify(broken).err().unwrap_or_default();
                assert!(
                    causes.iter().any(|it| found.contains(it)),
                    "{place}: {found}\n{program:#?}"
                );
                count += 1;
            }
        }
    }
    assert!(count >= 3, "only {count} plans could be broken so");
}

/// The step that has the op at `place`, and its position there.
fn op_at(program: &mut Program, mut place: usize) -> Option<(&mut Vec<Op>, usize)> {
    program.steps_mut().find_map(|ops| match place.checked_sub(ops.len()) {
        Some(rest) => {
            place = rest;
            None
        }
        None => Some((ops, place)),
    })
}

fn table_at(program: &mut Program, place: usize) -> Option<&mut TableLayout> {
    let layout = &mut program.relations.values_mut().nth(place / 8)?.layout;
    if let Layout::Table(table) = layout { Some(table) } else { None }
}

fn without<T>(items: &mut Vec<T>, at: usize) -> Option<()> {
    (at < items.len()).then(|| _ = items.remove(at))
}

#[test]
fn a_missing_index_or_delta() {
    let causes = ["cannot serve", "cannot take", "cannot expire"];
    assert_refused(&causes, |program, at| without(&mut table_at(program, at)?.indexes, at % 8));
    assert_refused(&causes, |program, at| without(&mut table_at(program, at)?.sorted, at % 8));
    assert_refused(&causes, |it, at| {
        std::mem::take(&mut table_at(it, at)?.has_delta).then_some(())
    });
}

#[test]
fn an_extremum_table_that_loses_single_rows() {
    assert_refused(&["cannot take"], |program, place| {
        let relations = program.relations.clone();
        let (ops, at) = op_at(program, place)?;
        let Op::Write { relation, change, .. } = &mut ops[at] else { return None };
        let (Layout::Extremum { .. }, Change::Insert(row)) = (&relations[relation].layout, &change)
        else {
            return None;
        };
        *change = Change::Remove(row.clone());
        Some(())
    });
}

#[test]
fn a_view_that_is_not_refreshed_or_sees_a_change_twice() {
    assert_refused(
        &["has not seen", "changes unseen", "is not read as it is"],
        |program, place| {
            let (ops, at) = op_at(program, place)?;
            matches!(ops[at], Op::Refresh(_)).then(|| _ = ops.remove(at))
        },
    );
    assert_refused(&["changes unseen"], |program, place| {
        let (ops, at) = op_at(program, place)?;
        let last = ops[at].clone();
        let is_last = matches!(last, Op::ClearDelta(_)) && !ops[at + 1..].contains(&last);
        is_last.then(|| _ = ops.remove(at))
    });
}

#[test]
fn a_read_on_the_wrong_side_of_a_write() {
    assert_refused(&["is not read as it is", "is written after"], |program, place| {
        let (ops, at) = op_at(program, place)?;
        let Op::Check { moment, .. } = ops[at] else { return None };
        let reads: Vec<_> = ops[at].reads().iter().filter_map(|read| read.relation()).collect();
        let is_write =
            |op: &Op| matches!(op, Op::Write { relation, .. } if reads.contains(relation));
        let write = ops.iter().position(is_write)?;
        assert_eq!(moment == Moment::BeforeWrites, at < write);
        let check = ops.remove(at);
        ops.insert(write, check);
        Some(())
    });
}

#[test]
fn a_window_that_does_not_expire() {
    assert_refused(&["before its rows have expired"], |program, place| {
        let (ops, at) = op_at(program, place)?;
        let Op::Expire { window, .. } = ops[at] else { return None };
        let is_used = |op: &Op| matches!(op, Op::Write { relation, .. } if *relation == window);
        ops.iter().any(is_used).then(|| _ = ops.remove(at))
    });
}

#[test]
fn a_cell_of_the_wrong_type_or_not_at_hand() {
    assert_refused(&["does not suit its place", "cannot expire"], |program, at| {
        let id = *program.relations.keys().nth(at / 8)?;
        program.steps().flatten().find(|op| matches!(op, Op::Write { relation, change: Change::Insert(_), .. } if *relation == id))?;
        let column = program.relations.get_mut(&id)?.types.get_mut(at % 8)?;
        *column = if *column == Type::Text { Type::Number } else { Type::Text };
        Some(())
    });
    assert_refused(&["does not suit its place"], |program, at| {
        let event = program.events.get_mut(at)?;
        (!std::mem::take(&mut event.cells).is_empty()).then_some(())
    });
}
