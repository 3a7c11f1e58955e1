//! Replaces a loop that filters stored rows by a table of the rows that pass, and keeps that table
//! current from the changes to its sources.

use super::compiler::{Compiler, Goal, Scope, either, key_terms};
use crate::plan::{Derivation, RelationId};
use crate::storage::{Entry, Formula, Population, Role, Storage, Stored};
use dejavu_logic::{Atom, Kind, Term, Variable};
use dejavu_runtime::MOST_COLUMNS;
use indexmap::IndexSet;
use std::collections::BTreeSet;

impl Compiler<'_> {
    /// An atom of a view that stands for `generator` and some of `rest`, and what is left of `rest`.
    pub(super) fn through_view(
        &mut self,
        generator: &Formula,
        rest: &[Formula],
        scope: &Scope,
    ) -> Option<(Formula, Vec<Formula>)> {
        let (predicate @ Stored::Row(table), terms) = generator.as_atom()? else {
            return None;
        };

        if !self.makes_views
            || self.is_single_row(terms, scope)
            || self.catalog.population(predicate)? == Population::Transient
        {
            return None;
        }
        let key = self.generalise(table, terms, scope);
        let general = generator.substitute(&key);
        let candidates: Vec<_> = rest.iter().map(|conjunct| conjunct.substitute(&key)).collect();
        let chosen = match key.is_empty() {
            true => self.joinable(&general, &candidates, scope),
            false => self.pointwise(&general, &candidates, scope),
        };
        let formula = Formula::and(
            [general].into_iter().chain(chosen.iter().map(|&at| candidates[at].clone())),
        );
        if chosen.is_empty() {
            return None;
        }
        let atom = self.read_view(&formula, key)?;
        let left = rest.iter().enumerate().filter(|(at, _)| !chosen.contains(at));
        Some((atom, left.map(|(_, conjunct)| conjunct.clone()).collect()))
    }

    /// A view is for all events, so each value that one event looks up needs a variable.
    pub(super) fn generalise(
        &mut self,
        table: RelationId,
        terms: &[Term],
        scope: &Scope,
    ) -> Vec<(Term, Term)> {
        let with_variable = |term| {
            let column = terms.iter().position(|other| *other == term).unwrap_or_default();
            (term, self.catalog.variables.copy(self.catalog[table].columns[column]).into())
        };
        key_terms(terms, scope).into_iter().map(with_variable).collect()
    }

    /// An atom of the view of a generalised formula, with the values of `key` put back.
    pub(super) fn read_view(
        &mut self,
        formula: &Formula,
        key: Vec<(Term, Term)>,
    ) -> Option<Formula> {
        (self.makes_views && formula.free().len() <= MOST_COLUMNS).then_some(())?;
        let atom =
            Formula::atom(Stored::Row(self.view(formula)?), Term::all(&formula.parameters()));
        Some(atom.substitute(
            &key.into_iter().map(|(term, variable)| (variable, term)).collect::<Vec<_>>(),
        ))
    }

    /// Whether a formula depends on nothing but flags and tables.
    fn is_state(&self, formula: &Formula, scope: &Scope) -> bool {
        formula.atoms().all(|(predicate, terms)| {
            let is_stored = predicate.is_row() && !self.catalog.holds_sets(predicate);
            (is_stored || predicate.is_comparison())
                && key_terms(terms, scope).is_empty()
                && !terms.iter().any(Term::is_unseen)
        })
    }

    /// To save a whole scan: the conjuncts that tables connect to the generator.
    fn joinable(
        &self,
        generator: &Formula,
        candidates: &[Formula],
        scope: &Scope,
    ) -> BTreeSet<usize> {
        let mut covered = generator.free().clone();
        let mut chosen = BTreeSet::new();
        while let Some(at) = (0..candidates.len()).find(|at| {
            let (candidate, free) = (&candidates[*at], candidates[*at].free());
            let is_table =
                candidate.as_atom().is_some_and(|(p, _)| self.catalog.population(p).is_some());
            let connects = |link: &Formula| {
                let is_stored =
                    link.has(|predicate| !predicate.is_comparison()) && self.is_state(link, scope);
                is_stored && !link.free().is_disjoint(free) && !link.free().is_disjoint(&covered)
            };
            let fits = free.is_subset(&covered) || (is_table && candidates.iter().any(connects));
            !chosen.contains(at) && fits && self.is_state(candidate, scope)
        }) {
            covered.extend(candidates[at].free());
            chosen.insert(at);
        }
        chosen
    }

    /// To save a loop over one group: the conjuncts for which a changed row changes one row of the
    /// view, so that writes stay cheap.
    fn pointwise(
        &self,
        generator: &Formula,
        candidates: &[Formula],
        scope: &Scope,
    ) -> BTreeSet<usize> {
        // The other columns determine a step.
        let columns: Vec<_> =
            generator.free().iter().filter(|&&v| !self.catalog.variables.is_step(v)).collect();
        let has_all_columns = |terms: &[Term]| columns.iter().all(|&&v| terms.contains(&v.into()));
        let fits = |candidate: &Formula| {
            candidate.free().is_subset(generator.free())
                && self.is_state(candidate, scope)
                && candidate.has(|predicate| !predicate.is_comparison())
                && candidate
                    .atoms()
                    .all(|(predicate, terms)| predicate.is_comparison() || has_all_columns(terms))
        };
        (0..candidates.len()).filter(|&at| fits(&candidates[at])).collect()
    }

    fn view(&mut self, formula: &Formula) -> Option<RelationId> {
        let role = Role::View(formula.canonical());
        if let Some(view) = self.catalog.find(&role) {
            return self.catalog[view].derivation.is_some().then_some(view);
        }
        let (formula, columns) = formula.with_own_variables(&mut self.catalog.variables);
        let entry = Entry::new(columns.clone(), Storage::Table(Population::Current));
        let view =
            self.catalog.find_or_add(role, || Entry { formula: Some(formula.clone()), ..entry });
        let mut triggers = Default::default();
        self.find_triggers(&formula, &Path::default(), &columns, &mut triggers);

        let [to_false, to_true] = triggers;
        let stored = self.catalog.own_row(view);
        let is_table = |atom: &&Formula| {
            atom.as_atom().is_some_and(|(p, _)| self.catalog.population(p).is_some())
        };
        let tables: Vec<_> = formula.conjuncts().iter().filter(is_table).collect();
        let falling = to_false.into_iter().map(|trigger| Formula::and([trigger, stored.clone()]));
        let rising: Vec<_> = (to_true.into_iter())
            .map(|trigger| {
                let completing =
                    tables.iter().filter(|table| !table.free().is_subset(trigger.free()));
                let necessary = self.necessary_condition(&formula, trigger.free());
                Formula::and(
                    [trigger.clone(), necessary].into_iter().chain(completing.copied().cloned()),
                )
            })
            .collect();
        let goal = Goal::all(&columns);
        let mut compiler = Compiler::new(self.catalog, true).without_views();
        let test = compiler.condition(&formula, &columns).ok()?;
        let dirty =
            either(falling.chain(rising).map(|rows| compiler.search(&rows, &goal, &[])), &goal)
                .ok()?;
        self.catalog[view].derivation = Some(Derivation::View { dirty, test });
        Some(view)
    }

    /// Collects the changes that can make the view's formula false, and true.
    fn find_triggers(
        &mut self,
        formula: &Formula,
        path: &Path,
        columns: &[Variable],
        triggers: &mut [IndexSet<Formula>; 2],
    ) {
        let mut path = path.clone();
        match formula.kind() {
            Kind::Atom(Stored::Row(relation), terms) => {
                let needs_links = !columns.iter().any(|&column| formula.mentions(column));
                let links = path.links.iter().filter(|_| needs_links && !formula.free().is_empty());
                for (change, rises) in
                    [(Stored::Lost(*relation), false), (Stored::Gained(*relation), true)]
                {
                    let trigger = Formula::and(
                        [Formula::atom(change, terms.clone())]
                            .into_iter()
                            .chain(links.clone().cloned()),
                    );
                    for outcome in [false, true] {
                        if path.under_iff || outcome == (rises != path.negated) {
                            triggers[usize::from(outcome)].insert(trigger.clone());
                        }
                    }
                }
            }
            Kind::Exists(variable, body) => {
                let body = body.pinned(*variable, &self.catalog.variables.copy(*variable).into());
                return self.find_triggers(
                    &body,
                    &Path { quantified: true, ..path },
                    columns,
                    triggers,
                );
            }
            Kind::And(conjuncts) if path.quantified => {
                for conjunct in conjuncts {
                    let mut path = path.clone();
                    path.links.extend(
                        conjuncts
                            .iter()
                            .filter(|other| *other != conjunct)
                            .filter_map(|c| self.is_or_was(c)),
                    );
                    self.find_triggers(conjunct, &path, columns, triggers);
                }
                return;
            }
            Kind::Not(_) => path.negated = !path.negated,
            Kind::Iff(..) => path.under_iff = true,
            Kind::True | Kind::Atom(..) | Kind::And(_) => {}
            Kind::Temporal(temporal) => match temporal.stage {},
        }
        formula
            .kind()
            .operands()
            .for_each(|operand| self.find_triggers(operand, &path, columns, triggers));
    }

    fn is_or_was(&self, conjunct: &Formula) -> Option<Formula> {
        let (predicate @ Stored::Row(table), terms) = conjunct.as_atom()? else {
            return None;
        };
        self.catalog.population(predicate)?;
        Some(Formula::or([conjunct.clone(), Formula::atom(Stored::Lost(table), terms.to_vec())]))
    }
}

/// The way from the top of a view's formula down to one of its parts.
#[derive(Clone, Default)]
struct Path {
    negated: bool,
    under_iff: bool,
    quantified: bool,
    /// What must hold, before or after, for a change here to matter. It leads from a quantified
    /// variable to the columns of the view.
    links: Vec<Formula>,
}
