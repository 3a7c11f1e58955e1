//! Relations without variables.

use crate::relation::{Content, Relation, Size};
use crate::{Codes, Meter};

/// A stored truth value.
#[derive(Clone, Debug, Default)]
pub struct Flag {
    value: bool,
    settled: bool,
    meter: Meter,
}

impl Flag {
    #[inline]
    pub fn get(&self) -> bool {
        self.value
    }

    #[inline]
    pub fn set(&mut self, value: bool) {
        self.value = value;
    }

    /// Whether the value differs from that at [`Flag::settle`].
    #[inline]
    pub fn changed(&self) -> bool {
        self.value != self.settled
    }

    #[inline]
    pub fn settle(&mut self) {
        self.settled = self.value;
    }
}

impl Relation for Flag {
    fn size(&self) -> Size {
        Size { rows: usize::from(self.value), bytes: 1 }
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn show(&self, _: &Codes) -> Vec<String> {
        self.value.then(|| "true".to_owned()).into_iter().collect()
    }

    fn save(&self) -> Content {
        Content::Rows(vec![Vec::new(); usize::from(self.value)])
    }

    fn load(&mut self, content: Content) -> Option<()> {
        let Content::Rows(rows) = content else { return None };
        self.value = !rows.is_empty();
        rows.iter().all(Vec::is_empty).then_some(())
    }
}
