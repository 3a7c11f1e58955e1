//! Gives each column a type, and each operand that of its place.
//!
//! A value of the event can be had in any type, at the price of one conversion per event. A stored cell
//! is never converted, except that a number has its spelling at hand. So a column whose cells go to a
//! place for numbers has to hold numbers, and so does one where steps meet other values. Types only
//! rise to [`Type::Number`], which serves every place, so the search for them ends.

use crate::plan::{Access, ColumnId, Op, Operand, Place, Program, RelationId, Site, Walk};
use dejavu_runtime::Type;
use itertools::Itertools;
use std::collections::BTreeMap;

pub fn assign(mut program: Program) -> Program {
    let mut types = Types {
        columns: program.relations.iter().map(|(&id, it)| (id, it.types.clone())).collect(),
        has_risen: true,
    };
    while std::mem::take(&mut types.has_risen) {
        walk(&mut program, |site, bound| types.constrain(&site, bound));
        program.steps().flatten().for_each(|op| types.follow_expiry(op));
    }
    walk(&mut program, |site, bound| types.convert(site, bound));
    program
        .relations
        .values_mut()
        .zip(types.columns.into_values())
        .for_each(|(it, of)| it.types = of);
    for event in &mut program.events {
        let mut cells =
            event.numbers.iter().map(|it| Operand::Argument(it.0, Type::Number)).collect_vec();
        let mut walk = Walk::new(|site: Site, _: &[ColumnId]| {
            let is_computed =
                |it: &Operand| matches!(it, Operand::Argument(_, Type::Number) | Operand::Step(_));
            cells.extend(site.operands().into_iter().map(|it| it.clone()).filter(is_computed));
        });
        event.ops.iter_mut().for_each(|op| walk.op(op));
        event.cells = cells.into_iter().unique().collect();
    }
    program
}

fn walk(program: &mut Program, visit: impl FnMut(Site, &[ColumnId])) {
    let mut walk = Walk::new(visit);
    program.steps_mut().flatten().for_each(|op| walk.op(op));
    for (&id, relation) in &mut program.relations {
        relation
            .derivation
            .iter_mut()
            .for_each(|it| walk.derivation(it, id, relation.columns.len()));
    }
}

struct Types {
    columns: BTreeMap<RelationId, Vec<Type>>,
    has_risen: bool,
}

impl Types {
    fn of(&self, (relation, column): ColumnId) -> Type {
        self.columns[&relation][column]
    }

    fn raise(&mut self, column: ColumnId) {
        self.has_risen |= self.of(column) != Type::Number;
        self.columns.entry(column.0).or_default()[column.1] = Type::Number;
    }

    /// What an operand is before any conversion.
    fn source(&self, operand: &Operand, bound: &[ColumnId]) -> Type {
        match *operand {
            Operand::Bound(at) | Operand::Spelling(at) => self.of(bound[at]),
            Operand::Step(_) => Type::Step,
            Operand::Constant(..) | Operand::Argument(..) => Type::Text,
        }
    }

    /// The type that the operands of a site need.
    fn wanted(&self, site: &Site, bound: &[ColumnId]) -> Type {
        match site {
            Site::Value(_, Place::Column(column)) => self.of(*column),
            Site::Value(_, Place::Fixed(of)) => *of,
            Site::Compared(both, _)
                if both.iter().all(|it| self.source(it, bound) == Type::Step) =>
            {
                Type::Step
            }
            Site::Compared(_, true) => Type::Number,
            Site::Compared(_, false) | Site::Row(..) | Site::Rows(_) | Site::Read(_) => Type::Text,
        }
    }

    fn constrain(&mut self, site: &Site, bound: &[ColumnId]) {
        let wanted = self.wanted(site, bound);
        let operands = match site {
            Site::Value(operand, Place::Column(column))
                if wanted == Type::Step && self.source(operand, bound) != Type::Step =>
            {
                return self.raise(*column);
            }
            Site::Value(operand, _) => std::slice::from_ref(operand),
            Site::Compared(both, _) => both,
            Site::Rows(rows) => {
                if let Access::End(by, _) = rows.access
                    && self.of((rows.table, by)) == Type::Text
                {
                    self.raise((rows.table, by));
                }
                &[]
            }
            Site::Row(..) | Site::Read(_) => &[],
        };
        for operand in operands {
            if let Operand::Bound(at) = **operand
                && self.of(bound[at]) != wanted
            {
                self.raise(bound[at]);
            }
        }
    }

    /// Rows move from a window as they are.
    fn follow_expiry(&mut self, op: &Op) {
        let &Op::Expire { window, into: Some(into) } = op else { return };
        for column in 0..self.columns[&window].len() {
            if self.of((window, column)) != self.of((into, column)) {
                [window, into].into_iter().for_each(|relation| self.raise((relation, column)));
            }
        }
    }

    fn convert(&self, site: Site, bound: &[ColumnId]) {
        let wanted = self.wanted(&site, bound);
        for operand in site.operands() {
            *operand = match operand {
                Operand::Constant(text, _) => {
                    Operand::Constant(wanted.cell(text).unwrap_or_default(), wanted)
                }
                Operand::Argument(position, _) => Operand::Argument(*position, wanted),
                Operand::Step(_) => Operand::Step(wanted),
                Operand::Bound(at) if self.of(bound[*at]) != wanted => Operand::Spelling(*at),
                Operand::Bound(_) | Operand::Spelling(_) => continue,
            };
        }
    }
}
