//! The inline form of a set over one variable.

use super::Slot;
use std::sync::Arc;

/// Runs of consecutive codes.
#[derive(Clone, Debug)]
pub(super) struct Runs {
    pub(super) slot: Slot,
    /// The codes at which membership flips, ascending; below the first, none is a member.
    pub(super) bounds: Arc<[u32]>,
}

impl Runs {
    #[inline]
    pub(super) fn contains(&self, code: u32) -> bool {
        self.bounds.partition_point(|&bound| bound <= code) % 2 == 1
    }
}

/// The bounds of the codes for which `operator` holds of membership in `left` and in `right`.
pub(super) fn merge(left: &[u32], right: &[u32], operator: fn(bool, bool) -> bool) -> Vec<u32> {
    let mut merged = Vec::with_capacity(left.len() + right.len() + 1);
    let (mut passed_left, mut passed_right, mut code) = (0, 0, 0);
    loop {
        passed_left += usize::from(left.get(passed_left) == Some(&code));
        passed_right += usize::from(right.get(passed_right) == Some(&code));
        if operator(passed_left % 2 == 1, passed_right % 2 == 1) != (merged.len() % 2 == 1) {
            merged.push(code);
        }
        code = match (left.get(passed_left), right.get(passed_right)) {
            (Some(a), Some(b)) => *a.min(b),
            (Some(only), None) | (None, Some(only)) => *only,
            (None, None) => return merged,
        };
    }
}

/// The bounds of the set that has just `code`.
pub(super) fn single(code: u32) -> Vec<u32> {
    [Some(code), code.checked_add(1)].into_iter().flatten().collect()
}
