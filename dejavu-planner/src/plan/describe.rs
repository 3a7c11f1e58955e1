//! The plan for people to read: what is stored, and what each event costs.

use super::program::{Change, Derivation, Layout, Op, Program, Relation};
use super::query::{Access, RelationId};
use super::walk::Read;
use dejavu_runtime::{End, KeyColumns};
use indexmap::IndexSet;
use itertools::Itertools;

/// How the work of one read or write grows, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Growth {
    Constant,
    Logarithmic,
    /// With the rows that the event adds or removes.
    Changes,
    /// With the rows, or the set, of one key.
    Group,
    State,
}

/// Some work, and the relation that is responsible for its growth.
#[derive(PartialEq, Eq, Hash)]
struct Cost {
    growth: Growth,
    action: String,
    relation: RelationId,
}

impl Program {
    /// Says, in the spec's words, what is stored, in which layout, and what each event costs.
    pub fn describe(&self) -> String {
        let mut lines = vec![
            if self.relations.is_empty() { "Nothing is stored." } else { "Stored:" }.to_owned(),
        ];
        for relation in self.relations.values() {
            lines.push(format!("  {}", call(&relation.name, &relation.columns)));
            lines.push(format!("    holds   {}", relation.formula));
            lines.push(format!("    layout  {}", layout(relation)));
        }
        lines.extend([String::new(), "Cost per event:".to_owned()]);
        let idle = |concerned: &[usize]| {
            let tasks =
                self.idle_tasks.iter().enumerate().filter(|(index, _)| !concerned.contains(index));
            tasks.flat_map(|(_, task)| &task.ops).collect_vec()
        };
        for (signature, event) in self.signature.events.iter().zip(&self.events) {
            // With an agenda, the others sleep unless they have work of their own.
            let ops = event
                .ops
                .iter()
                .chain(idle(&event.concerns).into_iter().filter(|_| !self.has_agenda));
            lines.extend(self.describe_step(&call(&signature.name, &signature.parameters), ops));
        }
        lines.extend(self.describe_step("any other event", idle(&[]).into_iter()));
        lines.join("\n") + "\n"
    }

    fn describe_step<'a>(&self, title: &str, ops: impl Iterator<Item = &'a Op>) -> Vec<String> {
        let (mut growth, mut lines) = (Growth::Constant, IndexSet::new());
        for op in ops {
            let costs: IndexSet<_> = self.costs(op).collect();
            growth = costs.iter().map(|cost| cost.growth).fold(growth, Growth::max);
            let Some(task) = self.task(op) else { continue };
            lines.insert(format!("    {task}"));
            for Cost { growth, action, relation } in
                costs.into_iter().filter(|cost| cost.growth >= Growth::Group)
            {
                let marker = if growth == Growth::State { "!" } else { "-" };
                lines.insert(format!(
                    "      {marker} {action} `{}`",
                    self.relations[&relation].formula
                ));
            }
        }
        let growth = match growth {
            Growth::Constant => "constant",
            Growth::Logarithmic => "logarithmic",
            Growth::Changes => "grows only with the rows that change",
            Growth::Group => "grows with what is stored for one key",
            Growth::State => "GROWS WITH THE STATE",
        };
        [format!("  {title}: {growth}")].into_iter().chain(lines).collect()
    }

    fn task(&self, op: &Op) -> Option<String> {
        let (verb, relation) = match op {
            Op::Check { property, .. } => {
                return Some(format!("checks {}", self.signature.properties[*property]));
            }
            Op::Write { relation, change: Change::Insert(_), .. } => ("inserts into", relation),
            Op::Write { relation, change: Change::Remove(_) | Change::RemoveAll(_), .. } => {
                ("removes from", relation)
            }
            Op::Write { relation, .. } | Op::Let { purpose: relation, .. } => ("updates", relation),
            Op::Expire { window, .. } => ("expires rows of", window),
            Op::Refresh(relation) => ("refreshes", relation),
            Op::ClearDelta(_) | Op::Sleep { .. } => return None,
        };
        Some(format!("{verb} {}", self.relations[relation].name))
    }

    fn costs(&self, op: &Op) -> impl Iterator<Item = Cost> {
        let (reads, own) = match op {
            Op::Refresh(relation) => (self.relations[relation].reads(), None),
            Op::Expire { window, .. } => (Vec::new(), Some((*window, true))),
            Op::Write { relation, change, .. } => {
                let is_many = matches!(change, Change::RemoveAll(_));
                (op.reads(), Some((*relation, is_many)))
            }
            _ => (op.reads(), None),
        };
        let write = own.map(|(relation, is_many)| {
            let (growth, action) = match &self.relations[&relation].layout {
                Layout::SetWindow(_) => (Growth::State, "rebuilds the sets of"),
                _ if is_many && !self.relations[&relation].has_few_rows => (Growth::Changes, ""),
                Layout::Table(table) if !table.sorted.iter().all(|(_, by)| by.is_none()) => {
                    (Growth::Logarithmic, "")
                }
                _ => (Growth::Constant, ""),
            };
            Cost { growth, action: action.to_owned(), relation }
        });
        reads.into_iter().filter_map(|read| self.read_cost(&read)).chain(write)
    }

    fn read_cost(&self, read: &Read) -> Option<Cost> {
        let id = read.relation()?;
        let relation = &self.relations[&id];
        let by = |key| column_names(relation, key);
        let is_view = matches!(relation.derivation, Some(Derivation::View { .. }));
        let (growth, action) = match (read, &relation.layout) {
            _ if relation.has_few_rows => return None,
            (Read::Rows { access: Access::Index | Access::Sorted, key, .. }, _)
                if key.count() + 1 == relation.columns.len()
                    && relation.stamp.is_some_and(|at| !key.has(at)) =>
            {
                return None;
            }
            (Read::Rows { access: Access::End(..), .. }, Layout::Table(_)) => {
                (Growth::Logarithmic, String::new())
            }
            (Read::Rows { access: Access::Index | Access::Sorted, .. }, _) if is_view => {
                (Growth::Changes, String::new())
            }
            (Read::Rows { access: Access::Index | Access::Sorted, key, .. }, _)
            | (Read::Set { key, .. }, Layout::Table(_)) => match key.count() == 0 {
                true => (Growth::State, "may visit every row of".to_owned()),
                false => (Growth::Group, format!("may visit each row for one {} of", by(key))),
            },
            (Read::Set { key: given, .. }, Layout::Sets { key })
                if !key.iter().all(|column| given.has(column)) =>
            {
                (Growth::State, "visits every key of".to_owned())
            }
            (Read::Set { .. }, Layout::Sets { key }) if key.count() > 0 => {
                (Growth::Group, format!("works on the set for one {} of", by(key)))
            }
            (Read::Set { .. }, _) if relation.columns.len() == 1 => {
                (Growth::Group, "works on the runs of neighbouring values in".to_owned())
            }
            (Read::Set { .. }, _) => (Growth::State, "works on the whole BDD of".to_owned()),
            _ => return None,
        };
        Some(Cost { growth, action, relation: id })
    }
}

fn call(name: &str, parameters: &[impl std::fmt::Display]) -> String {
    if parameters.is_empty() {
        name.to_owned()
    } else {
        format!("{name}({})", parameters.iter().join(", "))
    }
}

fn column_names(relation: &Relation, key: &KeyColumns) -> String {
    key.iter().map(|column| &relation.columns[column]).join(", ")
}

fn layout(relation: &Relation) -> String {
    let per = |key: &KeyColumns| match key.count() {
        0 => String::new(),
        _ => format!(" for each {}", column_names(relation, key)),
    };
    match &relation.layout {
        Layout::Flag => "a flag".to_owned(),
        Layout::Extremum { key, by, end } => {
            let end = if *end == End::Least { "least" } else { "greatest" };
            format!("only the {end} {}{}", relation.columns[*by], per(key))
        }
        Layout::Sets { key } if key.count() + 1 == relation.columns.len() => {
            format!("a set (BDD, or inline runs where smaller){}", per(key))
        }
        Layout::Sets { key } if key.count() == 0 => "a single BDD".to_owned(),
        Layout::Sets { key } => format!("a BDD{}", per(key)),
        Layout::SetWindow(lifetime) => {
            format!("a queue of BDDs, each kept for {}", lifetime.bound())
        }
        Layout::Table(table) => {
            let lifetime =
                table.lifetime.map(|lifetime| format!("rows kept for {}", lifetime.bound()));
            let indexes = table.indexes.iter().map(|key| format!("listed{}", per(key)));
            let sorted = table.sorted.iter().map(|(key, by)| match by {
                Some(by) => format!("ordered by {}{}", relation.columns[*by], per(key)),
                None => format!("listed in order{}", per(key)),
            });
            ["a hash table".to_owned()]
                .into_iter()
                .chain(lifetime)
                .chain(indexes)
                .chain(sorted)
                .join(", ")
        }
    }
}
