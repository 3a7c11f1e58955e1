//! Tables as plain rows of text, without their indexes.

use super::extremum::Extremum;
use super::rows::{Members, Table};
use crate::context::Context;
use crate::meter::Meter;
use crate::relation::{Relation, Size, show_row};
use crate::row::{KeyColumns, Row, Types, Values};
use crate::state::Content;
use crate::value::Text;

/// Sorted, so that nothing depends on a hash seed.
fn save<'a>(
    types: &Types,
    key: KeyColumns,
    rows: impl Iterator<Item = (&'a Row, &'a Row)>,
) -> Content {
    let texts = |(values, rest)| types.texts(key.join(types.arity(), values, rest));
    let mut rows: Vec<_> = rows.map(texts).collect();
    rows.sort_unstable();
    Content::Rows(rows)
}

fn show(content: Content) -> Vec<String> {
    let show = |row: &Vec<Text>| show_row(row.iter().map(|value| Some(value.as_str())));
    match content {
        Content::Rows(rows) => rows.iter().map(show).collect(),
        Content::TimedRows(rows) => {
            rows.iter().map(|(start, row)| format!("{} from {start}", show(row))).collect()
        }
        Content::Sets { .. } | Content::TimedSets(_) => unreachable!("a table holds rows"),
    }
}

impl Table {
    fn load_row(&mut self, texts: &[Text]) -> Option<()> {
        let row = self.types.load(texts)?;
        self.insert(&row.unpack(texts.len()).collect::<Values>());
        Some(())
    }
}

impl Relation for Table {
    fn size(&self) -> Size {
        let text_bytes = self.inserted.1.checked_div(self.inserted.0).unwrap_or(0);
        let per_copy = self.len * (2 * size_of::<Row>() + text_bytes);
        let own = match self.members {
            Members::FirstIndex => 0,
            Members::Hashed(_) => 1,
            Members::Timed(_) => 2,
        };
        Size {
            rows: self.len,
            bytes: per_copy * (own + self.indexes.len() + 2 * self.sorted.len()),
        }
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn show(&self, _: &Context) -> Vec<String> {
        show(self.save())
    }

    fn save(&self) -> Content {
        let types = &self.types;
        match &self.members {
            Members::Hashed(rows) => save(types, KeyColumns::NONE, rows.iter().map(|it| (it, it))),
            Members::FirstIndex => save(types, self.indexes[0].columns, self.indexes[0].iter()),
            Members::Timed(window) => {
                let texts = |row: &Row| types.texts(row.unpack(types.arity()));
                Content::TimedRows(window.entries().map(|(at, row)| (at, texts(row))).collect())
            }
        }
    }

    fn load(&mut self, content: Content) -> Option<()> {
        match content {
            Content::Rows(rows) if !matches!(self.members, Members::Timed(_)) => {
                rows.iter().try_for_each(|row| self.load_row(row))
            }
            Content::TimedRows(rows) if rows.is_sorted_by_key(|(start, _)| *start) => {
                rows.iter().try_for_each(|(start, row)| {
                    let Members::Timed(window) = &mut self.members else { return None };
                    window.start = *start;
                    self.load_row(row)
                })
            }
            _ => None,
        }
    }
}

impl Relation for Extremum {
    fn size(&self) -> Size {
        Size { rows: self.rows.len(), bytes: self.rows.len() * 4 * size_of::<Row>() }
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn show(&self, _: &Context) -> Vec<String> {
        show(self.save())
    }

    fn save(&self) -> Content {
        save(&self.types, self.columns, self.rows.iter())
    }

    fn load(&mut self, content: Content) -> Option<()> {
        let Content::Rows(rows) = content else { return None };
        rows.iter().try_for_each(|texts| self.types.load(texts).map(|it| self.insert_packed(&it)))
    }
}
