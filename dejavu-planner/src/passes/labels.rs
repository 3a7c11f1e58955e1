//! Names each relation, and says in QTL what it holds.

use super::checks::Checks;
use super::wording::{Wording, call};
use crate::history::{Defined, DefinitionId, History};
use crate::names::UniqueNames;
use crate::plan::{Access, Op, Read, RelationId};
use crate::storage::{Catalog, DefaultValue, Role, Shape, Stored, full_mask};
use dejavu_logic::{Limit, Operator};
use dejavu_runtime::Signature;
use std::collections::BTreeMap;

pub struct Labeller<'a> {
    wording: Wording<'a>,
    catalog: &'a Catalog,
    shapes: BTreeMap<DefinitionId, &'a Shape>,
    names: BTreeMap<RelationId, String>,
    taken: UniqueNames,
}

impl<'a> Labeller<'a> {
    pub fn new(
        history: &'a History,
        catalog: &'a Catalog,
        shapes: BTreeMap<DefinitionId, &'a Shape>,
        signature: &'a Signature,
    ) -> Self {
        let wording = Wording { history, variables: &catalog.variables, signature };
        Self {
            wording,
            catalog,
            shapes,
            names: BTreeMap::new(),
            taken: UniqueNames::besides(&["context"]),
        }
    }

    /// A view that a check lists as a whole is called after the property.
    pub fn name_violations(&mut self, checks: &Checks) {
        for read in checks.ops().flat_map(Op::reads) {
            if let Read::Rows { relation, key, access: Access::Sorted } = read
                && key.count() == 0
                && self.catalog.is_view(relation)
            {
                let wanted =
                    format!("{}_violations", self.wording.signature.properties[checks.property]);
                self.names.entry(relation).or_insert_with(|| self.taken.claim(&wanted));
            }
        }
    }

    pub fn name(&mut self, relation: RelationId) -> String {
        if !self.names.contains_key(&relation) {
            let wanted = self.stem(relation);
            self.names.insert(relation, self.taken.claim(&wanted));
        }
        self.names[&relation].clone()
    }

    fn stem(&self, relation: RelationId) -> String {
        match *self.catalog.role(relation) {
            Role::Sets(definition) => self.definition_stem(definition),
            Role::Part(definition, mask) => {
                let (name, whole) = (self.definition_stem(definition), self.whole(definition));
                match self.sole_part(definition) {
                    Some(true) => name,
                    Some(false) => format!("not_{name}"),
                    None if mask == whole => format!("{name}_exceptions"),
                    None if mask == 0 => format!("{name}_default"),
                    None => format!("{name}_per_{}", self.column_names(relation).join("_")),
                }
            }
            Role::Expired(window) => format!("{}_expired", self.stem(window)),
            Role::Mirror(table) => format!("{}_set", self.stem(table)),
            Role::View(ref formula) => {
                let first = formula
                    .atoms()
                    .find_map(|(it, _)| if let Stored::Row(id) = it { Some(id) } else { None });
                format!("{}_view", first.map_or(String::new(), |table| self.stem(table)))
            }
        }
    }

    /// `P (use(t) & !held(t))` is `use_without_held`, where its short name would lose the negation.
    fn definition_stem(&self, definition: DefinitionId) -> String {
        let stored = &self.wording.history[definition];
        if let (None, Some(Operator::Since(keep, Limit::None, start))) =
            (&stored.name, stored.source.operator())
            && let ([with, without], true) = (start.conjuncts(), keep.is(true))
            && let (Some((Defined::Now(_) | Defined::Old(_), _)), false) =
                (without.literal().0.as_atom(), without.literal().1)
        {
            return format!(
                "{}_without_{}",
                self.wording.words(with, 0),
                self.wording.words(without, 0)
            );
        }
        self.wording.short_name(definition)
    }

    fn whole(&self, definition: DefinitionId) -> u64 {
        full_mask(self.wording.history[definition].parameters.len())
    }

    /// If a definition is stored in one piece: whether as it is, or as its complement.
    fn sole_part(&self, definition: DefinitionId) -> Option<bool> {
        match self.shapes[&definition] {
            Shape::Parts { default: DefaultValue::Varies, .. } => {
                (self.whole(definition) == 0).then_some(true)
            }
            Shape::Parts { default, masks } => {
                (masks.len() == 1).then_some(*default == DefaultValue::False)
            }
            Shape::Sets => Some(true),
        }
    }

    pub fn column_names(&self, relation: RelationId) -> Vec<String> {
        self.catalog[relation]
            .columns
            .iter()
            .map(|&it| self.catalog.variables.name(it).into())
            .collect()
    }

    pub fn exceptions_to(&self, relation: RelationId) -> Option<String> {
        let Role::Part(definition, 1..) = *self.catalog.role(relation) else { return None };
        self.sole_part(definition).is_none().then(|| self.wording.definition(definition, true))
    }

    /// A checkpoint of format 1 files a saved relation under this text, so that must not change.
    pub fn formula(&mut self, relation: RelationId) -> String {
        let wording = self.wording;
        match *self.catalog.role(relation) {
            Role::Sets(definition) => wording.definition(definition, true),
            Role::Part(definition, mask) => match self.sole_part(definition) {
                Some(sign) => wording.definition(definition, sign),
                None if mask == 0 => {
                    format!("{} /* for unseen values */", wording.definition(definition, true))
                }
                None => {
                    let columns = self.column_names(relation).join(", ");
                    format!(
                        "{} /* exceptions by {columns} */",
                        wording.definition(definition, true)
                    )
                }
            },
            Role::Expired(window) => format!("{} /* just expired */", self.formula(window)),
            Role::Mirror(table) => format!("{} /* as one set */", self.formula(table)),
            Role::View(_) => {
                let formula =
                    self.catalog[relation].formula.as_ref().expect("a view has a formula");
                wording.formula(formula, &mut |predicate, terms| {
                    let name = if let Stored::Row(it) = predicate {
                        self.name(it)
                    } else {
                        format!("{predicate:?}")
                    };
                    call(&name, &wording.terms(terms))
                })
            }
        }
    }
}
