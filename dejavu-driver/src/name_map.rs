//! A map from event names, which is asked once for every event.

use dejavu_runtime::Text;
use foldhash::HashMap;

/// How many names a trace may add to a map, and up to what length, so that memory stays flat.
const CAPACITY: usize = 1000;
const LONGEST: usize = 200;

const SLOTS: usize = 256;
/// Bounds the cost of names that were chosen to collide.
const PROBES: usize = 4;

pub struct NameMap<V> {
    all: HashMap<Text, V>,
    /// Short names again, where a look-up is a few loads, with no call and no loop over bytes.
    short: Box<[Option<(Key, V)>; SLOTS]>,
    added: usize,
}

impl<V: Copy> NameMap<V> {
    pub fn new() -> Self {
        Self { all: HashMap::default(), short: Box::new([None; SLOTS]), added: 0 }
    }

    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<V> {
        if let Some(key) = Key::new(name.as_bytes()) {
            for slot in key.slots() {
                let (other, value) = self.short[slot].as_ref()?;
                if *other == key {
                    return Some(*value);
                }
            }
        }
        self.get_long(name)
    }

    #[inline(never)]
    fn get_long(&self, name: &str) -> Option<V> {
        self.all.get(name).copied()
    }

    /// Adds a name that is not in the map.
    pub fn insert(&mut self, name: &str, value: V) {
        self.all.insert(name.into(), value);
        if let Some(key) = Key::new(name.as_bytes())
            && let Some(slot) = key.slots().find(|&slot| self.short[slot].is_none())
        {
            self.short[slot] = Some((key, value));
        }
    }

    /// Adds a name from a trace, if there is room for it.
    pub fn insert_if_room(&mut self, name: &str, value: V) -> bool {
        let has_room = self.added < CAPACITY && name.len() <= LONGEST;
        if has_room {
            self.added += 1;
            self.insert(name, value);
        }
        has_room
    }
}

/// The length and all the bytes of a name of 1 to 16 bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key(u64, u64, usize);

impl Key {
    #[inline(always)]
    fn new(name: &[u8]) -> Option<Self> {
        let length = name.len();
        let word = |at: usize| Some(u64::from(u32::from_le_bytes(*name.get(at..)?.first_chunk()?)));
        match length {
            // Four words that overlap cover each of these lengths without a branch.
            4..=16 => {
                let step = (length - 1) / 8 * 4;
                let tail = word(length - 4)? | word(length - 4 - step)? << 32;
                Some(Self(word(0)? | word(step)? << 32, tail, length))
            }
            1..4 => {
                let bytes = [name[0], name[length / 2], name[length - 1], 0];
                Some(Self(u32::from_le_bytes(bytes).into(), 0, length))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn slots(self) -> impl Iterator<Item = usize> {
        let hash = self.0.wrapping_add(self.1.rotate_left(23)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (0..PROBES).map(move |probe| ((hash >> 56) as usize + probe) % SLOTS)
    }
}
