//! How one event changes one relation.

use super::catalog::{Population, Role, Storage};
use super::query::{Compiler, Goal, forced_pins, operands};
use super::shapes::{Phase, Shapes, without_start};
use crate::formula::{Formula, Predicate, Term, Variable};
use crate::plan::{
    Change, Computation, Condition, Edits, Local, Op, Operand, RelationId, Search, SetQuery, Step,
};

/// An event that pins a relation's columns in more ways than this is handled by loops or sets.
const MOST_POINTS: usize = 16;

pub(super) struct Updater<'a, 'b> {
    pub(super) shapes: &'a mut Shapes<'b>,
    pub(super) relation: RelationId,
    pub(super) optimises: bool,
}

impl Updater<'_, '_> {
    /// Gives `None` if a table cannot hold the result. `key` is for a relation of sets.
    pub(super) fn ops(&mut self, event: Option<usize>, key: &[usize]) -> Option<Vec<Op>> {
        let own = Formula::atom(Predicate::Stored(self.relation), Term::all(&self.columns()));
        match *self.shapes.catalog.role(self.relation) {
            Role::Part(definition, _) | Role::Sets(definition)
                if self.shapes.history.definitions[definition].lifetime.is_some() =>
            {
                let stored = &self.shapes.history.definitions[definition];
                let (start, keep) = (stored.start.clone(), stored.keep.clone());
                let ends = self.at(&Formula::and([!keep, !start.clone()]), event);
                let start = self.at(&start, event);
                match self.shapes.catalog[self.relation].storage {
                    Storage::Sets => self.set_window(&start, &ends),
                    _ => self.table(&own, &start, &ends, true),
                }
            }
            Role::Part(definition, mask) => {
                let next = without_start(&self.shapes.part(definition, mask, event));
                let arrives = next.assuming(&own, false).simplified();
                let leaves = !next.assuming(&own, true).simplified();
                let ops = self
                    .overwrite(&own, &next, &arrives, &leaves)
                    .or_else(|| self.table(&own, &arrives, &leaves, false))?;
                let tidying =
                    (!arrives.is_contradiction()).then(|| self.tidying(definition, &own)).flatten();
                Some(tidying.into_iter().chain(ops).collect())
            }
            Role::Sets(definition) => {
                let next = self.shapes.history.next(definition, event);
                let next = self.at(&next, event);
                self.set_map(&own, &next, key)
            }
            Role::Expired(_) | Role::View(_) | Role::Mirror(_) => Some(Vec::new()),
        }
    }

    /// Drops an obsolete row. One for each insertion keeps the table from growing.
    fn tidying(&mut self, definition: usize, own: &Formula) -> Option<Op> {
        let obsolete = self.shapes.history.definitions[definition].obsolete.clone()?;
        let obsolete = Formula::and([own.clone(), self.at(&obsolete, None)]);
        let goal = Goal::first(&self.columns());
        let removals = self.compiler().without_views().search(&obsolete, &goal, &[])?;
        Some(self.write(Condition::ALWAYS, Change::Edit(Edits { removals, ..Edits::default() })))
    }

    /// The columns that every event pins where it changes the definition.
    pub(super) fn key_of(&mut self, definition: usize) -> Vec<usize> {
        let own = Formula::atom(Predicate::Stored(self.relation), Term::all(&self.columns()));
        let steps = self.shapes.history.steps_of(definition).into_iter();
        let changes: Vec<_> = steps
            .map(|event| {
                let next = self.shapes.history.next(definition, event);
                Formula::xor(self.at(&next, event), own.clone())
            })
            .collect();
        let columns = self.columns();
        let mut key = Vec::new();
        for column in 0..columns.len() {
            key.push(column);
            let variables: Vec<_> = key.iter().map(|&column| columns[column]).collect();
            if !changes.iter().all(|change| points(change, &variables).is_some()) {
                key.pop();
            }
        }
        key
    }

    fn at(&mut self, formula: &Formula, event: Option<usize>) -> Formula {
        let specialised = self.shapes.history.at(formula, event);
        without_start(&self.shapes.lay_out(&specialised, Phase::BeforeWrites))
    }

    fn columns(&self) -> Vec<Variable> {
        self.shapes.catalog[self.relation].columns.clone()
    }

    fn compiler(&mut self) -> Compiler<'_> {
        Compiler::new(self.shapes.catalog, &mut self.shapes.history.variables, self.optimises)
    }

    fn condition_at(&mut self, formula: &Formula, row: &[Term]) -> Option<Condition> {
        let formula = formula.instantiate(&self.columns(), row).simplified();
        self.compiler().condition(&formula, &[])
    }

    fn write(&self, when: Condition, change: Change) -> Op {
        Op::Write { relation: self.relation, when, change }
    }

    /// Computes the next value of each row that may change, where a row can flip or does not
    /// depend on its old value.
    fn overwrite(
        &mut self,
        own: &Formula,
        next: &Formula,
        arrives: &Formula,
        leaves: &Formula,
    ) -> Option<Vec<Op>> {
        let can_flip = !Formula::and([arrives.clone(), leaves.clone()]).is_contradiction();
        let rows = points(&Formula::xor(next.clone(), own.clone()), &self.columns())?;
        let columns = self.columns();
        let is_replaced = |row: &Vec<Term>| {
            let [arrives, leaves] =
                [arrives, leaves].map(|formula| formula.instantiate(&columns, row));
            !arrives.is_contradiction()
                && !leaves.is_contradiction()
                && arrives.is_equivalent(&!leaves)
        };
        if !can_flip && !rows.iter().all(is_replaced) {
            return None;
        }
        let put = |row: &Vec<Term>| {
            let change = Change::Put(operands(row, &[])?, self.condition_at(next, row)?);
            Some(self.write(Condition::ALWAYS, change))
        };
        rows.iter().map(put).collect()
    }

    /// Removes the present rows for which `leaves` holds, then inserts the absent ones for which
    /// `arrives` does. If `renews`, it inserts present ones too.
    fn table(
        &mut self,
        own: &Formula,
        arrives: &Formula,
        leaves: &Formula,
        renews: bool,
    ) -> Option<Vec<Op>> {
        let columns = self.columns();
        let can_flip =
            !renews && !Formula::and([arrives.clone(), leaves.clone()]).is_contradiction();
        let arrivals = points(arrives, &columns).filter(|_| !can_flip);
        let is_transient =
            self.shapes.catalog[self.relation].storage == Storage::Table(Population::Transient);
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
        Some(ops)
    }

    /// Replaces the few rows of a table.
    fn refill(&mut self, rows: &Formula) -> Option<Vec<Op>> {
        let columns = self.columns();
        let insertions = self.compiler().search(rows, &Goal::all(&columns), &[])?;
        let changes = [
            Change::Remove(vec![None; columns.len()]),
            Change::Edit(Edits { insertions, ..Edits::default() }),
        ];
        Some(changes.map(|change| self.write(Condition::ALWAYS, change)).into())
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
        let columns = self.columns();
        let row: Vec<_> =
            columns.iter().map(|&column| pin(column).cloned().unwrap_or(column.into())).collect();
        let when = Formula::and(leaves.conjuncts().iter().filter(|c| c.free().is_empty()).cloned());
        let kept = Formula::and([when.clone(), !may_go.instantiate(&columns, &row)]);
        if row.iter().any(Term::is_unseen) || !kept.is_contradiction() {
            return None;
        }
        let pattern = row.chunks(1).map(|term| operands(term, &[])?.pop()).collect();
        let when = self.compiler().condition(&when, &[])?;
        Some(self.write(when, Change::Remove(pattern)))
    }

    fn set_map(&mut self, own: &Formula, next: &Formula, key: &[usize]) -> Option<Vec<Op>> {
        let columns = self.columns();
        let key: Vec<_> = key.iter().map(|&column| columns[column]).collect();
        let rest: Vec<_> = columns.iter().copied().filter(|column| !key.contains(column)).collect();
        let mut changes = Vec::new();
        for values in points(&Formula::xor(next.clone(), own.clone()), &key)? {
            let query = self.compiler().set_query(&next.instantiate(&key, &values), &rest, &[])?;
            let (key, local) = (operands(&values, &[])?, self.shapes.catalog.new_local());
            changes.push((local, query, Change::Assign(key, local)));
        }
        Some(self.set_ops(changes))
    }

    fn set_window(&mut self, start: &Formula, ends: &Formula) -> Option<Vec<Op>> {
        let mut changes = Vec::new();
        for (formula, change) in
            [(ends, Change::RemoveSet as fn(_) -> _), (start, Change::InsertSet)]
        {
            if !formula.is_contradiction() {
                let (columns, local) = (self.columns(), self.shapes.catalog.new_local());
                changes.push((
                    local,
                    self.compiler().set_query(formula, &columns, &[])?,
                    change(local),
                ));
            }
        }
        Some(self.set_ops(changes))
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

/// The values of `variables` for which `formula` may hold, if the event or the spec gives them all.
fn points(formula: &Formula, variables: &[Variable]) -> Option<Vec<Vec<Term>>> {
    let formula = formula.simplified();
    if formula.is_contradiction() || variables.is_empty() {
        return Some(vec![Vec::new(); usize::from(!formula.is_contradiction())]);
    }
    let pinned = |(at, &variable)| Some((at, forced_pins(&formula, variable, &[])?));
    let (at, values) = variables.iter().enumerate().find_map(pinned)?;
    let others = [&variables[..at], &variables[at + 1..]].concat();
    let mut rows = Vec::new();
    for value in values {
        for mut row in points(&formula.pinned(variables[at], &value), &others)? {
            row.insert(at, value.clone());
            rows.push(row);
        }
        (rows.len() <= MOST_POINTS).then_some(())?;
    }
    Some(rows)
}

/// Inserting a row twice does no harm, so there is no need to ask first.
fn drop_absence_tests(search: &mut Search, table: RelationId) {
    for step in std::mem::take(search) {
        match step {
            Step::For(rows, mut body) => {
                drop_absence_tests(&mut body, table);
                search.push(Step::For(rows, body));
            }
            Step::If(condition, mut body) => {
                drop_absence_tests(&mut body, table);
                match (without_absence_test(condition, &body, table), body) {
                    (Condition::Constant(true), body) => search.extend(body),
                    (condition, body) => search.push(Step::If(condition, body)),
                }
            }
            found @ Step::Found(_) => search.push(found),
        }
    }
}

fn without_absence_test(condition: Condition, body: &Search, table: RelationId) -> Condition {
    let [Step::Found(row)] = body.as_slice() else { return condition };
    let row: Vec<Operand> = row.iter().flatten().cloned().collect();
    let absent = !Condition::Contains(table, row);
    let conjuncts =
        if let Condition::All(conjuncts) = condition { conjuncts } else { vec![condition] };
    Condition::all(conjuncts.into_iter().filter(|conjunct| *conjunct != absent).collect())
}
