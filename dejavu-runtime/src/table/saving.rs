//! A table as plain rows, without its indexes.

use super::{Members, Table};
use crate::relation::{Content, Relation, Size, show_row};
use crate::row::{KeyColumns, Row, Values};
use crate::{Codes, Meter, Text, Time};

impl Table {
    /// Every row, in an order that no hash seed affects.
    fn all_rows(&self) -> Vec<Vec<Text>> {
        let joined = |columns: KeyColumns, key: &Row, rest: &Row| -> Vec<Text> {
            columns.join(self.arity, key, rest).into_iter().map(Text::from).collect()
        };
        let mut rows: Vec<_> = match &self.members {
            Members::Hashed(rows) => rows.iter().map(|row| row.to_texts(self.arity)).collect(),
            Members::Timed(window) => {
                window.entries().map(|(_, row)| row.to_texts(self.arity)).collect()
            }
            Members::Records(records) => (records.holders.iter())
                .map(|(key, rest)| joined(records.columns, key, rest))
                .collect(),
            Members::FirstIndex => {
                // Groups keep their order, so a restored table gives the same witnesses.
                let index = &self.indexes[0];
                let rows = index.sorted().into_iter().flat_map(|(key, rows)| {
                    rows.iter().map(move |rest| joined(index.columns, &key, rest))
                });
                return rows.collect();
            }
        };
        rows.sort_unstable();
        rows
    }

    fn load_row(&mut self, row: &[Text]) -> Option<()> {
        let row: Values = row.iter().map(Text::as_str).collect();
        (row.len() == self.arity).then(|| self.insert(&row))
    }

    fn load_timed_row(&mut self, start: Time, row: &[Text]) -> Option<()> {
        let Members::Timed(window) = &mut self.members else { return None };
        window.start = start;
        self.load_row(row)
    }
}

impl Relation for Table {
    fn size(&self) -> Size {
        let text_bytes = self.inserted.1.checked_div(self.inserted.0).unwrap_or(0);
        let per_copy = self.len * (2 * size_of::<Row>() + text_bytes);
        let own = match self.members {
            Members::FirstIndex => 0,
            Members::Hashed(_) => 1,
            Members::Timed(_) | Members::Records(_) => 2,
        };
        Size { rows: self.len, bytes: per_copy * (own + self.indexes.len() + self.rankings.len()) }
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn show(&self, _: &Codes) -> Vec<String> {
        let show = |row: &[Text]| show_row(row.iter().map(|value| Some(value.as_str())));
        match self.save() {
            Content::TimedRows(rows) => {
                rows.iter().map(|(start, row)| format!("{} from {start}", show(row))).collect()
            }
            _ => self.all_rows().iter().map(|row| show(row)).collect(),
        }
    }

    fn save(&self) -> Content {
        match &self.members {
            Members::Timed(window) => Content::TimedRows(
                window.entries().map(|(start, row)| (start, row.to_texts(self.arity))).collect(),
            ),
            _ => Content::Rows(self.all_rows()),
        }
    }

    fn load(&mut self, content: Content) -> Option<()> {
        match content {
            Content::Rows(rows) if !matches!(self.members, Members::Timed(_)) => {
                rows.iter().try_for_each(|row| self.load_row(row))?;
            }
            Content::TimedRows(rows) if rows.is_sorted_by_key(|(start, _)| *start) => {
                rows.iter().try_for_each(|(start, row)| self.load_timed_row(*start, row))?;
            }
            _ => return None,
        }
        Some(())
    }
}
