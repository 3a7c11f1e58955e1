//! How each kind of event changes each relation.

use super::points::points;
use crate::history::{ByEvent, DefinitionId, EventKind};
use crate::plan::{
    Branch, Change, Computation, Condition, Edits, Key, Local, Op, Operand, RelationId, Search,
    SetQuery,
};
use crate::query::{Compiled, Compiler, Goal, Unlistable, operand, operands};
use crate::storage::{Catalog, Formula, Population, Role, Shape, Shapes, Storage, without_start};
use crate::strategy::{Layouts, Tier};
use dejavu_logic::{Term, Variable};
use dejavu_runtime::KeyColumns;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// How to keep one relation current. All its ops expect the state before the event.
pub struct Updates {
    pub by_event: ByEvent<Update>,
    /// For a relation of sets, the columns under which it files them.
    pub key: KeyColumns,
}

pub struct Update {
    /// Drops a row that no longer matters. No verdict depends on what this reads.
    pub garbage_collection: Option<Op>,
    pub changes: Vec<Op>,
}

impl Updates {
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.by_event.values().flat_map(Update::ops)
    }
}

impl Update {
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.garbage_collection.iter().chain(&self.changes)
    }
}

/// The definitions that tables cannot hold.
pub struct Infinite(pub BTreeSet<DefinitionId>);

/// Even a table that nothing will read must be finite, since reads are dropped on that ground.
pub fn compile(
    shapes: &Shapes,
    layouts: Layouts,
    catalog: &mut Catalog,
) -> Result<BTreeMap<RelationId, Updates>, Infinite> {
    let (mut updates, mut infinite) = (BTreeMap::new(), BTreeSet::new());
    for &definition in shapes.of.keys() {
        for relation in shapes.relations(catalog, definition) {
            let (own, columns) = (catalog.own_row(relation), catalog[relation].columns.clone());
            match (Updater { shapes, catalog, layouts, definition, relation, own, columns })
                .updates()
            {
                Ok(found) => _ = updates.insert(relation, found),
                Err(Unlistable) => {
                    infinite.insert(definition);
                    break;
                }
            }
        }
    }
    if infinite.is_empty() { Ok(updates) } else { Err(Infinite(infinite)) }
}

struct Updater<'a> {
    shapes: &'a Shapes<'a>,
    catalog: &'a mut Catalog,
    layouts: Layouts,
    definition: DefinitionId,
    relation: RelationId,
    /// The atom for a row of the relation, over `columns`.
    own: Formula,
    columns: Vec<Variable>,
}

/// For which rows an event changes a table.
struct Difference {
    /// Of the absent rows or, in a window, of all.
    arrives: Formula,
    /// Of the present rows.
    leaves: Formula,
    /// Whether some row would arrive if it were absent, and leave if it were present.
    can_flip: bool,
}

impl Updater<'_> {
    fn updates(mut self) -> Compiled<Updates> {
        let (history, definition) = (self.shapes.history, self.definition);
        let is_keyed = self.shapes.of[&definition] == Shape::Sets
            && self.layouts.tier(definition) != Tier::SingleSet
            && history[definition].lifetime.is_none();
        let key = if is_keyed { self.key() } else { KeyColumns::NONE };
        let at = |event| Ok((event, self.update(event, key)?));
        Ok(Updates {
            by_event: history.events_of(definition).into_iter().map(at).try_collect()?,
            key,
        })
    }

    fn update(&mut self, event: EventKind, key: KeyColumns) -> Compiled<Update> {
        let changes = match *self.catalog.role(self.relation) {
            _ if self.shapes.history[self.definition].lifetime.is_some() => self.window(event)?,
            Role::Part(_, mask) => return self.part(mask, event),
            _ => self.set_map(event, key)?,
        };
        Ok(Update { garbage_collection: None, changes })
    }

    fn window(&mut self, event: EventKind) -> Compiled<Vec<Op>> {
        let stored = &self.shapes.history[self.definition];
        let ends = dejavu_logic::Formula::and([!stored.keep.clone(), !stored.start.clone()]);
        let [leaves, arrives] =
            [&ends, &stored.start].map(|it| self.shapes.at(self.catalog, it, event));
        match self.catalog[self.relation].storage {
            Storage::Sets => self.set_window(&arrives, &leaves),
            _ => self.table(&Difference { arrives, leaves, can_flip: false }, true),
        }
    }

    fn part(&mut self, mask: u64, event: EventKind) -> Compiled<Update> {
        let next = without_start(&self.shapes.part(self.catalog, (self.definition, mask), event));
        let arrives = next.assuming(&self.own, false).simplified();
        let leaves = !next.assuming(&self.own, true).simplified();
        let can_flip = !Formula::and([arrives.clone(), leaves.clone()]).is_contradiction();
        let difference = Difference { arrives, leaves, can_flip };
        let changes = match self.overwrite(&next, &difference) {
            Some(changes) => changes,
            None => self.table(&difference, false)?,
        };
        let can_grow = !difference.arrives.is_contradiction();
        Ok(Update {
            garbage_collection: can_grow.then(|| self.collect_garbage()).flatten(),
            changes,
        })
    }

    /// Drops an obsolete row. One for each insertion keeps the table from growing.
    fn collect_garbage(&mut self) -> Option<Op> {
        let obsolete = self.shapes.history[self.definition].obsolete.as_ref()?;
        let obsolete = self.shapes.at(self.catalog, obsolete, EventKind::Other);
        let (rows, goal) = (Formula::and([self.own.clone(), obsolete]), Goal::first(&self.columns));
        let removals = self.compiler().without_views().search(&rows, &goal, &[]).ok()?;
        Some(self.write(Condition::ALWAYS, Change::Edit(Edits { removals, ..Edits::default() })))
    }

    /// The columns that every event pins where it changes the definition.
    fn key(&mut self) -> KeyColumns {
        let events = self.shapes.history.events_of(self.definition).into_iter();
        let changes = events.map(|it| Formula::xor(self.next(it), self.own.clone())).collect_vec();
        let mut key = Vec::new();
        for column in 0..self.columns.len() {
            key.push(column);
            let variables = key.iter().map(|&column| self.columns[column]).collect_vec();
            if !changes.iter().all(|change| points(change, &variables).is_some()) {
                key.pop();
            }
        }
        KeyColumns::new(&key)
    }

    fn next(&mut self, event: EventKind) -> Formula {
        self.shapes.at(self.catalog, &self.shapes.history.next(self.definition, event), event)
    }

    fn compiler(&mut self) -> Compiler<'_> {
        Compiler::new(self.catalog, self.layouts.optimises())
    }

    fn condition_at(&mut self, formula: &Formula, row: &[Term]) -> Compiled<Condition> {
        let formula = formula.instantiate(&self.columns, row).simplified();
        self.compiler().condition(&formula, &[])
    }

    fn write(&self, when: Condition, change: Change) -> Op {
        Op::Write { relation: self.relation, when, change }
    }

    /// Computes the next value of each row that may change, where a row can flip or does not
    /// depend on its old value.
    fn overwrite(&mut self, next: &Formula, difference: &Difference) -> Option<Vec<Op>> {
        let (Difference { arrives, leaves, can_flip }, columns) = (difference, &self.columns);
        let rows = points(&Formula::xor(next.clone(), self.own.clone()), columns)?;
        let is_replaced = |row: &Vec<Term>| {
            let [arrives, leaves] =
                [arrives, leaves].map(|formula| formula.instantiate(columns, row));
            !arrives.is_contradiction()
                && !leaves.is_contradiction()
                && arrives.is_equivalent(&!leaves)
        };
        if !can_flip && !rows.iter().all(is_replaced) {
            return None;
        }
        let put = |row: &Vec<Term>| {
            let change = Change::Put(operands(row, &[])?, self.condition_at(next, row)?);
            Ok(self.write(Condition::ALWAYS, change))
        };
        rows.iter().map(put).collect::<Compiled<_>>().ok()
    }

    /// Removes the present rows for which `leaves` holds, then inserts the absent ones for which
    /// `arrives` does. If `renews`, it inserts present ones too.
    fn table(&mut self, difference: &Difference, renews: bool) -> Compiled<Vec<Op>> {
        let &Difference { ref arrives, ref leaves, can_flip } = difference;
        let (own, columns) = (self.own.clone(), self.columns.clone());
        let arrivals = points(arrives, &columns).filter(|_| !can_flip);
        let is_transient =
            self.catalog[self.relation].storage == Storage::Table(Population::Transient);
        if is_transient && arrivals.is_none() && arrives.is_equivalent(&!leaves.clone()) {
            return self.refill(arrives);
        }
        let mut edits = Edits::default();
        let mut ops = Vec::new();
        let mut scattered = Vec::new();
        for disjunct in leaves.disjuncts() {
            // Removing too much does no harm where it is inserted again.
            let may_go = Formula::or([
                leaves.clone(),
                arrivals.as_ref().map_or(Formula::constant(false), |_| arrives.clone()),
            ]);
            match self.removal(&disjunct, &may_go).filter(|_| !can_flip) {
                Some(op) if ops.contains(&op) => {}
                Some(op) => ops.push(op),
                None => scattered.push(disjunct),
            }
        }
        let goal = Goal::all(&columns);
        edits.removals = self.compiler().search(
            &Formula::and([own.clone(), Formula::or(scattered)]),
            &goal,
            &[],
        )?;
        if arrivals.is_none() {
            let wanted = if renews {
                arrives.clone()
            } else {
                Formula::and([arrives.clone(), !own.clone()])
            };
            edits.insertions = self.compiler().search(&wanted, &goal, &[])?;
            if !can_flip && !renews {
                drop_absence_tests(&mut edits.insertions, self.relation);
            }
        }
        if !(edits.removals.is_empty() && edits.insertions.is_empty()) {
            ops.push(self.write(Condition::ALWAYS, Change::Edit(edits)));
        }
        for row in arrivals.unwrap_or_default() {
            let when = self.condition_at(arrives, &row)?;
            ops.push(self.write(when, Change::Insert(operands(&row, &[])?)));
        }
        Ok(ops)
    }

    /// Replaces the few rows of a table.
    fn refill(&mut self, rows: &Formula) -> Compiled<Vec<Op>> {
        let goal = Goal::all(&self.columns);
        let insertions = self.compiler().search(rows, &goal, &[])?;
        let clear = self.remove(&Term::all(&self.columns));
        let changes = [clear, Change::Edit(Edits { insertions, ..Edits::default() })];
        Ok(changes.map(|change| self.write(Condition::ALWAYS, change)).into())
    }

    /// Removes the rows that have the values among `terms`.
    fn remove(&self, terms: &[Term]) -> Change {
        let key = Key::new(terms.iter().map(|term| operand(term, &[]).ok()));
        if key.values.len() == terms.len() {
            Change::Remove(key.values)
        } else {
            Change::RemoveAll(key)
        }
    }

    /// One removal by pattern that covers `leaves`, if all that it removes `may_go`.
    fn removal(&mut self, leaves: &Formula, may_go: &Formula) -> Option<Op> {
        let pin = |column| {
            leaves
                .conjuncts()
                .iter()
                .filter_map(|c| c.pins(column))
                .find(|t| t.variable().is_none())
        };
        let columns = &self.columns;
        let row: Vec<_> =
            columns.iter().map(|&column| pin(column).cloned().unwrap_or(column.into())).collect();
        let when = Formula::and(leaves.conjuncts().iter().filter(|c| c.free().is_empty()).cloned());
        let kept = Formula::and([when.clone(), !may_go.instantiate(columns, &row)]);
        if row.iter().any(Term::is_unseen) || !kept.is_contradiction() {
            return None;
        }
        let when = self.compiler().condition(&when, &[]).ok()?;
        Some(self.write(when, self.remove(&row)))
    }

    fn set_map(&mut self, event: EventKind, key: KeyColumns) -> Compiled<Vec<Op>> {
        let (next, key) = (self.next(event), key.iter().map(|it| self.columns[it]).collect_vec());
        let rest =
            self.columns.iter().copied().filter(|column| !key.contains(column)).collect_vec();
        let mut changes = Vec::new();
        for values in
            points(&Formula::xor(next.clone(), self.own.clone()), &key).ok_or(Unlistable)?
        {
            let query = self.compiler().set_query(&next.instantiate(&key, &values), &rest, &[])?;
            let (key, local) = (operands(&values, &[])?, self.catalog.new_local());
            changes.push((local, query, Change::Assign(key, local)));
        }
        Ok(self.set_ops(changes))
    }

    fn set_window(&mut self, start: &Formula, ends: &Formula) -> Compiled<Vec<Op>> {
        let mut changes = Vec::new();
        for (formula, change) in
            [(ends, Change::RemoveSet as fn(_) -> _), (start, Change::InsertSet)]
        {
            if !formula.is_contradiction() {
                let (columns, local) = (self.columns.clone(), self.catalog.new_local());
                changes.push((
                    local,
                    self.compiler().set_query(formula, &columns, &[])?,
                    change(local),
                ));
            }
        }
        Ok(self.set_ops(changes))
    }

    fn set_ops(&self, changes: Vec<(Local, SetQuery, Change)>) -> Vec<Op> {
        let (lets, writes): (Vec<_>, Vec<_>) = (changes.into_iter())
            .map(|(local, query, change)| {
                let computed =
                    Op::Let { local, purpose: self.relation, value: Computation::Set(query) };
                (computed, self.write(Condition::ALWAYS, change))
            })
            .unzip();
        [lets, writes].concat()
    }
}

/// Inserting a row twice does no harm, so there is no need to ask first.
fn drop_absence_tests(search: &mut Search, table: RelationId) {
    for branch in std::mem::take(search) {
        match branch {
            Branch::For(rows, mut body) => {
                drop_absence_tests(&mut body, table);
                search.push(Branch::For(rows, body));
            }
            Branch::If(condition, mut body) => {
                drop_absence_tests(&mut body, table);
                match (without_absence_test(condition, &body, table), body) {
                    (Condition::Constant(true), body) => search.extend(body),
                    (condition, body) => search.push(Branch::If(condition, body)),
                }
            }
            found @ Branch::Found(_) => search.push(found),
        }
    }
}

fn without_absence_test(condition: Condition, body: &Search, table: RelationId) -> Condition {
    let [Branch::Found(row)] = body.as_slice() else { return condition };
    let row: Vec<Operand> = row.iter().flatten().cloned().collect();
    let absent = !Condition::Contains(table, row);
    let conjuncts =
        if let Condition::All(conjuncts) = condition { conjuncts } else { vec![condition] };
    Condition::all(conjuncts.into_iter().filter(|conjunct| *conjunct != absent).collect())
}
