//! The numbers that stand for values in sets.

use super::runs::UNSEEN;
use crate::value::Text;
use hashbrown::HashMap;
use smallvec::SmallVec;

/// Values numbered densely, in order of first appearance, so that neighbours form runs.
///
/// A code that is not in use behaves in every set as a value never seen. So a new value needs no
/// update, and quantifiers are exact over an infinite domain.
#[derive(Clone, Debug, Default)]
pub struct Codes {
    pub(super) by_value: HashMap<Text, u32>,
    pub(super) values: Vec<Option<Text>>,
    /// Forgotten codes, greatest first.
    pub(super) free: Vec<u32>,
    pub(super) next_sweep: usize,
    /// The values that an ordering has looked at, so that none is parsed twice.
    pub(super) numbers: HashMap<u32, Text>,
}

const FIRST_SWEEP: usize = 1024;

impl Codes {
    pub(super) fn encode(&mut self, value: &str) -> u32 {
        if let Some(&code) = self.by_value.get(value) {
            return code;
        }
        let code = self.free.pop().unwrap_or_else(|| {
            self.values.push(None);
            self.end() - 1
        });
        self.values[code as usize] = Some(value.into());
        self.by_value.insert(value.into(), code);
        code
    }

    /// The codes of `values`. Those without one borrow an unused code, equal only if they are.
    #[inline]
    pub(super) fn look_up(&self, values: &[&str]) -> SmallVec<[u32; 4]> {
        let code = |value: &&str| {
            let borrowed = || UNSEEN - values.iter().take_while(|v| *v != value).count() as u32;
            self.by_value.get(*value).copied().unwrap_or_else(borrowed)
        };
        values.iter().map(code).collect()
    }

    pub(super) fn decode(&self, code: u32) -> Option<&str> {
        self.values.get(code as usize)?.as_deref()
    }

    /// One past the greatest code that was ever handed out.
    pub(super) fn end(&self) -> u32 {
        self.values.len() as u32
    }

    /// Whether enough values have arrived to pay for a sweep.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.by_value.len() >= self.next_sweep.max(FIRST_SWEEP)
    }

    pub(crate) fn save(&self) -> Vec<Option<Text>> {
        self.values.clone()
    }

    /// Gives `None` if a value has two codes.
    pub(crate) fn load(values: Vec<Option<Text>>) -> Option<Self> {
        let mut codes = Self::default();
        for (code, value) in (0..).zip(&values) {
            match value {
                Some(value) if codes.by_value.insert(value.clone(), code).is_some() => return None,
                Some(_) => {}
                None => codes.free.push(code),
            }
        }
        codes.free.reverse();
        Some(Self { values, ..codes })
    }
}
