//! Plans a group of properties, once it is settled which of their definitions are sets.

use super::catalog::{Population, Role, Storage};
use super::checks::Checks;
use super::layouts::Demands;
use super::rest;
use super::schedule::{self, Update};
use super::shapes::{Phase, Shape, Shapes};
use super::updates::Updater;
use super::{Layouts, Rung};
use crate::plan::{Access, Change, Condition, Derivation, Layout, Op, Read, RelationId, Step};
use std::collections::{BTreeMap, BTreeSet};

/// Something for each event that matters, and for `None`, which stands for all others.
type ByEvent<T> = BTreeMap<Option<usize>, T>;

fn for_event<T>(by_event: &ByEvent<T>, event: Option<usize>) -> &T {
    by_event.get(&event).unwrap_or(&by_event[&None])
}

/// The plan of one component.
pub(super) struct Draft {
    pub(super) steps: ByEvent<Vec<Op>>,
    /// Whether the step for `None` may have anything to do.
    pub(super) busy: Condition,
    pub(super) windows: Vec<RelationId>,
    pub(super) layouts: BTreeMap<RelationId, Layout>,
    pub(super) derivations: BTreeMap<RelationId, Derivation>,
    pub(super) shapes: BTreeMap<usize, Shape>,
    /// The definitions into which one event copies whole sets of values.
    pub(super) copied_into: BTreeSet<usize>,
    /// The number of reads and relations that are slow because they use sets.
    pub(super) penalty: usize,
}

pub(super) struct Drafter<'a> {
    shapes: Shapes<'a>,
    layouts: Layouts,
    /// Has an entry for each relation that is read.
    demands: BTreeMap<RelationId, Demands>,
    /// Those of them whose own reads are not yet among the demands.
    unvisited: Vec<RelationId>,
    derivations: BTreeMap<RelationId, Derivation>,
    updates: BTreeMap<RelationId, ByEvent<Vec<Op>>>,
    keys: BTreeMap<RelationId, Vec<usize>>,
    set_reads: Vec<(RelationId, Vec<usize>)>,
    copied_into: BTreeSet<usize>,
}

impl<'a> Drafter<'a> {
    pub(super) fn new(shapes: Shapes<'a>, layouts: Layouts) -> Self {
        let (demands, unvisited, derivations, updates, keys, set_reads, copied_into) =
            Default::default();
        Self {
            shapes,
            layouts,
            demands,
            unvisited,
            derivations,
            updates,
            keys,
            set_reads,
            copied_into,
        }
    }

    /// Keeps the checks and whatever they read. The error has the definitions that need sets.
    pub(super) fn draft(mut self, checks: &[Checks]) -> Result<Draft, Vec<usize>> {
        // Even a table that nothing reads must be finite, since reads are dropped on that ground.
        let mut infinite: Vec<_> = self.shapes.of.keys().copied().collect();
        infinite.retain(|&definition| self.plan_definition(definition).is_none());
        if !infinite.is_empty() {
            return Err(infinite);
        }
        let checks: Vec<ByEvent<_>> =
            checks.iter().map(|checks| self.plan_checks(checks)).collect();
        while let Some(relation) = self.unvisited.pop() {
            self.visit(relation);
        }
        self.updates.retain(|relation, _| self.demands.contains_key(relation));
        let events = checks
            .iter()
            .flat_map(ByEvent::keys)
            .chain(self.updates.values().flat_map(ByEvent::keys));
        let events: BTreeSet<_> = events.copied().collect();
        let layouts: BTreeMap<_, _> =
            self.demands.keys().map(|&relation| (relation, self.layout(relation))).collect();
        Ok(Draft {
            steps: events.into_iter().map(|event| (event, self.step(&checks, event))).collect(),
            busy: rest::busy(&self.unordered_idle_ops(&checks), &layouts),
            windows: self.windows().collect(),
            penalty: self.penalty(&layouts),
            layouts,
            derivations: self.derivations,
            shapes: self.shapes.of,
            copied_into: self.copied_into,
        })
    }

    fn plan_checks(&mut self, checks: &Checks) -> ByEvent<Option<(Phase, Op)>> {
        let steps = checks.steps(self.shapes.history);
        let plan = |event| {
            let check = checks.op(&mut self.shapes, event, self.layouts.optimises());
            self.demand(check.iter().flat_map(|(_, op)| op.reads()).collect());
            (event, check)
        };
        steps.into_iter().map(plan).collect()
    }

    /// Gives `None` if tables cannot hold the definition.
    fn plan_definition(&mut self, definition: usize) -> Option<()> {
        let steps = self.shapes.history.steps_of(definition);
        let is_keyed = self.shapes.of[&definition] == Shape::Sets
            && self.layouts.rung(definition) != Rung::SingleSet
            && self.shapes.history.definitions[definition].lifetime.is_none();
        for relation in self.shapes.relations(definition) {
            let mut updater =
                Updater { shapes: &mut self.shapes, relation, optimises: self.layouts.optimises() };
            let key = if is_keyed { updater.key_of(definition) } else { Vec::new() };
            let updates = steps.iter().map(|&event| Some((event, updater.ops(event, &key)?)));
            self.updates.insert(relation, updates.collect::<Option<_>>()?);
            self.keys.insert(relation, key);
        }
        Some(())
    }

    /// Adds what it takes to maintain a relation to the demands.
    fn visit(&mut self, relation: RelationId) {
        match *self.shapes.catalog.role(relation) {
            Role::Part(definition, _) | Role::Sets(definition) => {
                for op in self.updates[&relation].clone().into_values().flatten() {
                    self.demand(op.reads());
                    if let Op::Write { change, .. } = &op {
                        self.demands_on(relation).change(change);
                        self.copied_into
                            .extend(self.copies_a_set(relation, change).then_some(definition));
                    }
                }
            }
            Role::Expired(window) => {
                self.demands_on(window);
                self.demands_on(relation).remove_by(Vec::new());
                self.demands_on(relation).remove_rows();
            }
            Role::View(_) | Role::Mirror(_) => {
                let Some(mut derivation) = self.shapes.catalog[relation].derivation.clone() else {
                    return;
                };
                if let Derivation::View { suspects, .. } = &mut derivation {
                    suspects.retain(|step| !self.awaits_impossible_loss(step));
                }
                self.demands_on(relation).remove_rows();
                self.demand(derivation.reads());
                self.derivations.insert(relation, derivation);
            }
        }
    }

    fn awaits_impossible_loss(&self, step: &Step) -> bool {
        let Step::For(rows, _) = step else { return false };
        let only_inserts = |op: &Op| matches!(op, Op::Write { change, .. } if !change.may_remove());
        rows.access == Access::Lost
            && self.lifetime(rows.table).is_none()
            && self
                .updates
                .get(&rows.table)
                .is_some_and(|ops| ops.values().flatten().all(only_inserts))
    }

    /// Whether a change inserts a row for each row of a whole table, or of a group of its own
    /// table. Either makes a table quadratic, where sets would share or compress the copies.
    fn copies_a_set(&self, relation: RelationId, change: &Change) -> bool {
        let Change::Edit(edits) = change else { return false };
        edits.insertion_loops().into_iter().any(|rows| {
            let is_large =
                self.shapes.catalog[rows.table].storage != Storage::Table(Population::Transient);
            let is_whole = rows.pattern.iter().all(Option::is_none)
                && !self.shapes.catalog.is_view(rows.table);
            rows.access == Access::Index && is_large && (is_whole || rows.table == relation)
        })
    }

    fn demands_on(&mut self, relation: RelationId) -> &mut Demands {
        self.demands.entry(relation).or_insert_with(|| {
            self.unvisited.push(relation);
            Demands::default()
        })
    }

    fn demand(&mut self, reads: Vec<Read>) {
        for read in reads {
            if let Read::Set { relation, key } = &read {
                self.set_reads.push((*relation, key.clone()));
            }
            if let Some(relation) = read.relation() {
                self.demands_on(relation).read(read);
            }
        }
    }

    fn lifetime(&self, relation: RelationId) -> Option<dejavu_runtime::Lifetime> {
        match *self.shapes.catalog.role(relation) {
            Role::Part(definition, _) | Role::Sets(definition) => {
                self.shapes.history.definitions[definition].lifetime
            }
            _ => None,
        }
    }

    fn layout(&self, relation: RelationId) -> Layout {
        match (self.shapes.catalog[relation].storage, self.lifetime(relation)) {
            (Storage::Flag, _) => Layout::Flag,
            (Storage::Table(_), lifetime) => self.demands[&relation].layout(lifetime),
            (Storage::Sets, Some(lifetime)) => Layout::SetWindow(lifetime),
            (Storage::Sets, None) => {
                Layout::Sets { key: self.keys.get(&relation).cloned().unwrap_or_default() }
            }
        }
    }

    fn step(&mut self, checks: &[ByEvent<Option<(Phase, Op)>>], event: Option<usize>) -> Vec<Op> {
        let checks_in = |wanted| {
            let checks = checks.iter().filter_map(|checks| for_event(checks, event).as_ref());
            checks.filter(|(phase, _)| *phase == wanted).map(|(_, op)| op.clone()).collect()
        };
        let updates =
            self.updates.iter().map(|(&relation, updates)| (relation, for_event(updates, event)));
        let updates = updates
            .filter(|(_, ops)| !ops.is_empty())
            .map(|(relation, ops)| Update::new(relation, ops.clone()));
        let writes = schedule::order(updates.collect(), self.shapes.catalog);
        let refreshes = schedule::refreshes(&writes, &self.derivations);
        let ops =
            [checks_in(Phase::BeforeWrites), writes, refreshes, checks_in(Phase::AfterWrites)]
                .concat();
        // Rows need not expire until they are read, unless the step at which they did is of interest.
        let expiry = self.expiry();
        let is_timely = expiry.iter().any(|op| matches!(op, Op::Expire { into: Some(_), .. }));
        if ops.is_empty() && !is_timely { ops } else { [expiry, ops].concat() }
    }

    fn unordered_idle_ops(&self, checks: &[ByEvent<Option<(Phase, Op)>>]) -> Vec<Op> {
        let checks = checks.iter().flat_map(|checks| &checks[&None]).map(|(_, op)| op);
        let updates = self.updates.values().flat_map(|updates| &updates[&None]);
        checks.chain(updates).cloned().chain(self.expiry()).collect()
    }

    fn windows(&self) -> impl Iterator<Item = RelationId> {
        self.demands.keys().copied().filter(|&relation| self.lifetime(relation).is_some())
    }

    fn expiry(&self) -> Vec<Op> {
        let expired = |window| {
            self.shapes
                .catalog
                .find(&Role::Expired(window))
                .filter(|id| self.demands.contains_key(id))
        };
        let ops: Vec<_> =
            self.windows().map(|window| Op::Expire { window, into: expired(window) }).collect();
        [ops.clone(), schedule::refreshes(&ops, &self.derivations)].concat()
    }

    fn penalty(&self, layouts: &BTreeMap<RelationId, Layout>) -> usize {
        let is_diagram = |(relation, layout): &(&RelationId, &Layout)| match layout {
            Layout::Sets { key } => self.shapes.catalog[**relation].columns.len() > key.len() + 1,
            _ => layout.holds_sets(),
        };
        let visits_every_key = |(relation, given): &&(RelationId, Vec<usize>)| matches!(&layouts[relation], Layout::Sets { key } if !key.iter().all(|column| given.contains(column)));
        layouts.iter().filter(is_diagram).count()
            + self.set_reads.iter().filter(visits_every_key).count()
    }
}
