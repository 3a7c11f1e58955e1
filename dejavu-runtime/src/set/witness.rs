//! Picks the member of a set that a violation names.
//!
//! Codes depend on when values came and were swept, so the choice goes by values: an unseen one if that
//! will do, and else the one with the least hash. When a member leaves, that one is seldom it, so a
//! standing violation has only its new members to look at.

use super::algebra::Set;
use super::codes::Codes;
use super::runs::UNSEEN;
use crate::state::Slot;
use crate::value::Text;
use hashbrown::HashMap;

/// For each property and slot, the last candidates and the code chosen among them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Witnesses(HashMap<(usize, Slot), (Set, u32)>);

impl Witnesses {
    /// The values in the first `slots` slots of a member. `None` is an unseen value.
    #[cold]
    pub(crate) fn choose(
        &mut self,
        property: usize,
        slots: usize,
        set: &Set,
        codes: &Codes,
    ) -> Vec<Option<Text>> {
        let mut rest = set.clone();
        let value = |slot| {
            let candidates = rest.project(|other| other != slot);
            let has = |code: &u32| !candidates.restrict(slot, *code).is_empty();
            // Those that the earlier slots may have taken come last.
            let unseen = (UNSEEN - u32::from(slot)..=UNSEEN).find(has);
            let code = unseen.or_else(|| {
                let last = self.0.remove(&(property, slot)).filter(|(_, code)| has(code));
                let new =
                    last.as_ref().map_or(candidates.clone(), |(old, _)| candidates.without(old));
                let kept = last.and_then(|(_, code)| Some((code, codes.decode(code)?)));
                let all = new.known_in(slot, codes).chain(kept);
                let (code, _) = all.min_by_key(|&(_, value)| (hash(value), value))?;
                self.0.insert((property, slot), (candidates.clone(), code));
                Some(code)
            })?;
            rest = rest.restrict(slot, code);
            codes.decode(code).map(Text::from)
        };
        (0..slots as Slot).map(value).collect()
    }
}

/// The same on every platform and in every run.
fn hash(value: &str) -> u64 {
    let mix = |hash: u64, byte| (hash.rotate_left(29) ^ u64::from(byte)).wrapping_mul(GOLDEN_RATIO);
    value.bytes().fold(0, mix)
}

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
