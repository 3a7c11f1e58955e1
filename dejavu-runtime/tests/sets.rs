//! Sets and tables, at sizes that the differential tests do not reach, against plain models.

use dejavu_runtime::{
    Codes, Column, Context, Index, Lifetime, Property, Relation, Set, SetMap, SortedIndex, Table,
    Time, Type,
};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

const VALUES: usize = 3000;
const BY_FIRST: Index = Index::new(0, &[0]);
const BY_SECOND: Index = Index::new(1, &[1]);

type Operator = (fn(&Set, &Set) -> Set, fn(bool, bool) -> bool);
const OPERATORS: [Operator; 6] = [
    (Set::and, |a, b| a && b),
    (Set::or, |a, b| a || b),
    (Set::without, |a, b| a && !b),
    (Set::iff, |a, b| a == b),
    (|set, _| set.complement(), |a, _| !a),
    (|set, _| set.clone(), |a, _| a),
];

fn members(set: &Set, codes: &Codes) -> Vec<bool> {
    let mut stored = SetMap::new(1, &[]);
    stored.assign(&[], set.clone());
    (0..=VALUES).map(|value| stored.contains(&[&value.to_string()], codes)).collect()
}

#[test]
fn long_runs_agree_with_a_vector_of_booleans() {
    let (mut rng, mut codes) = (Rng::with_seed(1), Codes::default());
    let singles: Vec<_> = (0..VALUES).map(|v| Set::single(0, &v.to_string(), &mut codes)).collect();
    // The last position of a model is a value that has no code.
    let mut pool = vec![(Set::EMPTY, vec![false; VALUES + 1])];
    for round in 0..80 {
        let (mut set, mut model) = rng.choice(&pool).unwrap().clone();
        let (other, other_model) = rng.choice(&pool).unwrap();
        let (on_sets, operator) = rng.choice(OPERATORS).unwrap();
        set = on_sets(&set, other);
        model.iter_mut().zip(other_model).for_each(|(a, b)| *a = operator(*a, *b));
        assert_eq!(set.is_empty(), !model.contains(&true), "round {round}");
        let start = rng.usize(..VALUES);
        for _ in 0..rng.usize(..120) {
            let value = rng.usize(start..VALUES.min(start + 400));
            model[value] = !model[value];
            set = set.iff(&singles[value]).complement();
        }
        assert_eq!(members(&set, &codes), model, "round {round}");
        assert!(set.without(&set).is_empty());
        pool.push((set, model));
    }
}

#[test]
fn a_periodic_set_survives_the_way_through_a_diagram() {
    let mut codes = Codes::default();
    let singles: Vec<_> = (0..VALUES).map(|v| Set::single(1, &v.to_string(), &mut codes)).collect();
    let even = singles.iter().step_by(2).fold(Set::EMPTY, |set, single| set.or(single));
    let moved = even.and(&Set::equal(0, 1)).exists(1);
    let expected: Vec<_> = (0..=VALUES).map(|value| value % 2 == 0 && value < VALUES).collect();
    assert_eq!(members(&moved, &codes), expected);
}

#[test]
fn a_read_can_swap_and_repeat_columns() {
    let mut codes = Codes::default();
    let mut pair = |a, b| Set::single(0, a, &mut codes).and(&Set::single(1, b, &mut codes));
    let (mut stored, mut read) = (SetMap::new(2, &[]), SetMap::new(2, &[]));
    stored.assign(&[], pair("a", "b").or(&pair("c", "c")));
    read.assign(&[], stored.select(&[Column::Variable(1), Column::Variable(0)], &mut codes));
    assert!(read.contains(&["b", "a"], &codes) && !read.contains(&["a", "b"], &codes));
    let diagonal = stored.select(&[Column::Variable(0), Column::Variable(0)], &mut codes);
    let mut context = Context::default();
    context.codes = codes;
    assert_eq!(witness(&mut context, &diagonal).as_deref(), Some("c"));
}

fn witness(context: &mut Context, set: &Set) -> Option<String> {
    context.begin();
    assert!(context.report_member(Property { index: 0, name: "p", events: &[] }, &["x"], set));
    context.verdict().unwrap()[0].bindings[0].value.as_ref().map(ToString::to_string)
}

#[test]
fn a_witness_depends_on_the_members_alone() {
    let (mut rng, mut context) = (Rng::with_seed(4), Context::default());
    let (mut set, mut model) =
        (Set::single(0, "kept", &mut context.codes), BTreeSet::from(["kept".into()]));
    for _ in 0..500 {
        let value = rng.usize(..12).to_string();
        set = set.iff(&Set::single(0, &value, &mut context.codes)).complement();
        model = &model ^ &BTreeSet::from([value]);
        let mut fresh = Context::default();
        let same =
            model.iter().fold(Set::EMPTY, |all, it| all.or(&Set::single(0, it, &mut fresh.codes)));
        let chosen = witness(&mut context, &set);
        assert_eq!(chosen, witness(&mut fresh, &same));
        assert!(model.contains(&chosen.unwrap()));
    }
    assert_eq!(witness(&mut context, &set.complement()), None);
}

#[test]
fn a_delta_is_the_exact_difference() {
    let (mut rng, mut table) = (Rng::with_seed(5), Table::new(&[Type::Text]).with_delta());
    let mut now = BTreeSet::new();
    for _ in 0..200 {
        let before = now.clone();
        table.clear_delta();
        for _ in 0..rng.usize(..80) {
            let (value, present) = (rng.usize(..40).to_string(), rng.bool());
            table.put(&[&value], present);
            _ = if present { now.insert(value) } else { now.remove(&value) };
        }
        for (rows, expected) in [(table.gained(), &now - &before), (table.lost(), &before - &now)] {
            assert_eq!(rows.len(), expected.len());
            assert!(rows.iter().all(|row| expected.contains(row.values::<1>()[0])));
        }
    }
}

#[test]
fn a_request_that_a_table_was_not_built_for_is_never_answered() {
    let table = Table::new(&[Type::Text; 2]).indexed(BY_FIRST);
    let requests: [fn(&Table) -> usize; 5] = [
        |table| table.rows(BY_SECOND, &["a"]).len(),
        |table| table.rows(Index::new(0, &[1]), &["a"]).len(),
        |table| table.rows(BY_FIRST, &[]).len(),
        |table| table.sorted_rows(SortedIndex::new(0, &[0], None), &["a"]).count(),
        |table| table.gained().len(),
    ];
    assert!(requests.iter().all(|request| std::panic::catch_unwind(|| request(&table)).is_err()));
}

#[test]
fn large_groups_and_long_values_agree_with_a_model() {
    let mut rng = Rng::with_seed(2);
    let text = |number: usize| "é".repeat(number * number % 97) + &number.to_string();
    let (mut table, mut model) =
        (Table::new(&[Type::Text; 2]).indexed(BY_FIRST).indexed(BY_SECOND), BTreeSet::new());
    for _ in 0..6000 {
        let (a, b) = (text(rng.usize(..6)), text(rng.usize(..60)));
        if rng.usize(..200) == 0 {
            table.remove_all(BY_FIRST, &[&a]);
            model.retain(|(first, _)| *first != a);
        }
        let rows = table.rows(BY_SECOND, &[&b]).iter().map(|row| row.values::<1>()[0]);
        let expected =
            model.iter().filter(|(_, second)| *second == b).map(|(a, _): &(String, _)| a.as_str());
        assert_eq!(rows.collect::<BTreeSet<_>>(), expected.collect());
        let present = rng.bool();
        assert_eq!(table.contains(&[&a, &b]), model.remove(&(a.clone(), b.clone())));
        table.put(&[&a, &b], present);
        model.extend(present.then_some((a, b)));
        assert_eq!(table.size().rows, model.len());
    }
}

#[test]
fn a_window_keeps_a_row_for_its_bound_after_the_last_insertion() {
    let (mut rng, mut context) = (Rng::with_seed(3), Context::default());
    let (mut window, mut newest) =
        (Table::expiring(&[Type::Text], Lifetime::FromEvent(500)), BTreeMap::new());
    let mut now = 0u64;
    for _ in 0..6000 {
        now += if rng.usize(..1000) == 0 { 480 } else { rng.u64(..2) };
        context.begin_at(Time::from(now)).unwrap();
        window.expire(&context.clock, None);
        let value = rng.usize(..30).to_string();
        let expected = newest.insert(value.clone(), now).is_some_and(|then| now - then <= 500);
        assert_eq!(window.contains(&[&value]), expected);
        window.insert(&[&value]);
    }
}
