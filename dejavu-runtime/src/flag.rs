//! Relations without variables.

use crate::context::Context;
use crate::meter::Meter;
use crate::relation::{Relation, Size};
use crate::state::Content;

/// A stored truth value.
#[derive(Clone, Debug, Default)]
pub struct Flag {
    value: bool,
    before: bool,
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

    /// Whether the value differs from that at [`Flag::clear_delta`].
    #[inline]
    pub fn changed(&self) -> bool {
        self.value != self.before
    }

    #[inline]
    pub fn clear_delta(&mut self) {
        self.before = self.value;
    }
}

impl Relation for Flag {
    fn size(&self) -> Size {
        Size { rows: usize::from(self.value), bytes: 1 }
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn show(&self, _: &Context) -> Vec<String> {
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
