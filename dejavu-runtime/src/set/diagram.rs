//! Sets as binary decision diagrams.
//!
//! Every diagram has the same variables: 32 bits for each slot, most significant first, with the
//! slots interleaved so that an equality between two of them stays small.

use super::runs::{Runs, UNSEEN};
use crate::state::Slot;
use biodivine_lib_bdd::{Bdd, BddNode, BddPointer, BddVariable, op_function};
use hashbrown::HashMap;
use std::sync::Arc;

const BITS: usize = 32;
/// A formula may use the slots below this one. The rest are room for renaming.
pub const SLOTS: Slot = 512;
const STRIDE: usize = 2 * SLOTS as usize;
const VARIABLES: u16 = (BITS * STRIDE) as u16;
/// Finding the codes that a diagram needs takes time exponential in its slots.
const MOST_SLOTS_SWEPT: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Diagram(Arc<Bdd>);

fn variable(slot: Slot, bit: usize) -> BddVariable {
    BddVariable::from_index(bit * STRIDE + usize::from(slot))
}

fn slot_of(variable: BddVariable) -> Slot {
    (variable.to_index() % STRIDE) as Slot
}

fn bit_of(variable: BddVariable) -> usize {
    variable.to_index() / STRIDE
}

/// The value of a bit in a code.
fn weight(bit: usize) -> u32 {
    1 << (BITS - 1 - bit)
}

impl Diagram {
    pub(super) fn from_bounds(slot: Slot, bounds: &[u32]) -> Self {
        let mut builder = Builder::new();
        let root = builder.block(slot, bounds, 0, 0);
        builder.finish(root)
    }

    pub(super) fn equality(a: Slot, b: Slot) -> Self {
        let mut builder = Builder::new();
        let mut rest = BddPointer::one();
        for bit in (0..BITS).rev().filter(|_| a != b) {
            let (first, second) = (variable(a.min(b), bit), variable(a.max(b), bit));
            let both_clear = builder.node(second, rest, BddPointer::zero());
            let both_set = builder.node(second, BddPointer::zero(), rest);
            rest = builder.node(first, both_clear, both_set);
        }
        builder.finish(rest)
    }

    pub(super) fn as_constant(&self) -> Option<bool> {
        self.0.as_bool()
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.size() * size_of::<BddNode>()
    }

    /// The slots that membership depends on, ascending.
    pub(super) fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for slot in self.0.pointers().skip(2).map(|node| slot_of(self.0.var_of(node))) {
            if let Err(at) = slots.binary_search(&slot) {
                slots.insert(at, slot);
            }
        }
        slots
    }

    /// Whether the tuple with `code_at(slot)` in each slot is a member.
    pub(super) fn contains(&self, code_at: impl Fn(Slot) -> u32) -> bool {
        let mut node = self.0.root_pointer();
        while !node.is_terminal() {
            let variable = self.0.var_of(node);
            let set = code_at(slot_of(variable)) & weight(bit_of(variable)) != 0;
            node = if set { self.0.high_link_of(node) } else { self.0.low_link_of(node) };
        }
        node.is_one()
    }

    pub(super) fn combine(&self, other: &Self, operator: fn(bool, bool) -> bool) -> Self {
        let partial = |left: Option<bool>, right: Option<bool>| {
            let outcome = |a, b| operator(left.unwrap_or(a), right.unwrap_or(b));
            let first = outcome(false, false);
            let others = [outcome(false, true), outcome(true, false), outcome(true, true)];
            (others == [first; 3]).then_some(first)
        };
        Bdd::binary_op(&self.0, &other.0, partial).into()
    }

    pub(super) fn exists(&self, dropped: impl Fn(Slot) -> bool) -> Self {
        self.0.exists_trigger(|variable| dropped(slot_of(variable))).into()
    }

    /// Intersects with `other`, then drops `slot`.
    fn join(&self, other: &Self, slot: Slot) -> Self {
        let dropped = |variable| slot_of(variable) == slot;
        Bdd::binary_op_with_exists_trigger(&self.0, &other.0, dropped, op_function::and).into()
    }

    pub(super) fn restrict(&self, slot: Slot, code: u32) -> Self {
        self.join(&Self::from_bounds(slot, &Runs::single(code).bounds()), slot)
    }

    /// Moves each slot to `target(slot)`. Slots with one target must then be equal.
    pub(super) fn rename(&self, target: impl Fn(Slot) -> Slot) -> Self {
        let slots = self.slots();
        if slots.iter().all(|&slot| target(slot) == slot) {
            return self.clone();
        }
        if slots.iter().map(|&slot| target(slot)).is_sorted_by(|a, b| a < b) {
            return self.relabel(target);
        }
        slots.iter().fold(self.relabel(|slot| slot + SLOTS), |moved, &slot| {
            moved.join(&Self::equality(slot + SLOTS, target(slot)), slot + SLOTS)
        })
    }

    /// A renaming that keeps the order of the slots, and so the shape of the diagram.
    fn relabel(&self, target: impl Fn(Slot) -> Slot) -> Self {
        let mut nodes = Bdd::clone(&self.0).to_nodes();
        for node in nodes.iter_mut().skip(2) {
            node.var = variable(target(slot_of(node.var)), bit_of(node.var));
        }
        Self::from_nodes(&nodes)
    }

    fn from_nodes(nodes: &[BddNode]) -> Self {
        Bdd::from_nodes(nodes).expect("nodes are built in variable order").into()
    }

    /// For a diagram over one slot, its first `most` bounds.
    pub(super) fn bounds(&self, most: usize) -> Vec<u32> {
        let mut bounds = Vec::new();
        let mut pending = vec![(self.0.root_pointer(), 0, 0)];
        while bounds.len() < most
            && let Some((node, bit, start)) = pending.pop()
        {
            match node.as_bool() {
                Some(member) if member == (bounds.len() % 2 == 1) => {}
                Some(_) => bounds.push(start),
                None => {
                    let (low, high) = match bit_of(self.0.var_of(node)) == bit {
                        true => (self.0.low_link_of(node), self.0.high_link_of(node)),
                        false => (node, node),
                    };
                    pending.extend([(high, bit + 1, start | weight(bit)), (low, bit + 1, start)]);
                }
            }
        }
        bounds
    }

    /// In slot 0, the codes whose exchange with an unseen one would change this set.
    pub(super) fn distinguished_codes(&self) -> Self {
        let slots = self.slots();
        if slots.len() > MOST_SLOTS_SWEPT {
            return Self::from_bounds(0, &[0]);
        }
        let candidate = SLOTS - 1;
        let mut codes = Self::from_bounds(0, &[]);
        // The code may stand in any subset of the slots, with other values in the rest.
        for subset in 1..1 << slots.len() {
            let chosen = |slot| slots.binary_search(&slot).is_ok_and(|at| subset >> at & 1 == 1);
            let merged = self.rename(|slot| if chosen(slot) { candidate } else { slot });
            let mut differs = merged.combine(&merged.restrict(candidate, UNSEEN), |a, b| a != b);
            for &other in slots.iter().filter(|&&slot| !chosen(slot)) {
                for clash in [Self::equality(other, candidate), Self::from_bounds(other, &[UNSEEN])]
                {
                    differs = differs.combine(&clash, |a, b| a && !b);
                }
            }
            codes = codes.combine(&differs.exists(|slot| slot != candidate), |a, b| a || b);
        }
        codes.relabel(|_| 0)
    }

    /// The decision nodes as `(slot, bit, low, high)`, children first. Links 0 and 1 are false and
    /// true, and link `n + 2` is node `n`.
    pub(super) fn save(&self) -> Vec<(Slot, u8, u32, u32)> {
        let mut builder = Builder::new();
        builder.copy(&self.0, self.0.root_pointer(), &mut HashMap::new());
        let link = |pointer: BddPointer| pointer.to_index() as u32;
        let saved = |node: &BddNode| {
            (slot_of(node.var), bit_of(node.var) as u8, link(node.low_link), link(node.high_link))
        };
        builder.nodes[2..].iter().map(saved).collect()
    }

    /// Gives `None` unless `nodes` are an ordered diagram over the first `slots` slots.
    pub(super) fn load(nodes: &[(Slot, u8, u32, u32)], slots: usize) -> Option<Self> {
        let mut builder = Builder::new();
        let mut links = vec![BddPointer::zero(), BddPointer::one()];
        for &(slot, bit, low, high) in nodes {
            (usize::from(slot) < slots && usize::from(bit) < BITS).then_some(())?;
            let tested = variable(slot, bit.into());
            let child = |link: u32| {
                let child = *links.get(link as usize)?;
                (builder.nodes[child.to_index()].var > tested).then_some(child)
            };
            let (low, high) = (child(low)?, child(high)?);
            links.push(builder.node(tested, low, high));
        }
        Some(builder.finish(*links.last()?))
    }
}

impl From<Bdd> for Diagram {
    fn from(bdd: Bdd) -> Self {
        Self(Arc::new(bdd))
    }
}

/// Builds a reduced diagram from its leaves up.
struct Builder {
    nodes: Vec<BddNode>,
    known: HashMap<BddNode, BddPointer>,
}

impl Builder {
    fn new() -> Self {
        let nodes = vec![BddNode::mk_zero(VARIABLES), BddNode::mk_one(VARIABLES)];
        Self { nodes, known: HashMap::new() }
    }

    fn node(&mut self, variable: BddVariable, low: BddPointer, high: BddPointer) -> BddPointer {
        if low == high {
            return low;
        }
        let node = BddNode::mk_node(variable, low, high);
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            BddPointer::from_index(self.nodes.len() - 1)
        })
    }

    /// The codes of `bounds` that share their bits above `bit` with `start`.
    fn block(&mut self, slot: Slot, bounds: &[u32], bit: usize, start: u32) -> BddPointer {
        let last = start | u32::MAX.checked_shr(bit as u32).unwrap_or(0);
        let passed = bounds.partition_point(|&bound| bound <= start);
        if bounds.get(passed).is_none_or(|&next| next > last) {
            return BddPointer::from_bool(passed % 2 == 1);
        }
        let low = self.block(slot, bounds, bit + 1, start);
        let high = self.block(slot, bounds, bit + 1, start | weight(bit));
        self.node(variable(slot, bit), low, high)
    }

    fn copy(
        &mut self,
        source: &Bdd,
        node: BddPointer,
        copies: &mut HashMap<BddPointer, BddPointer>,
    ) -> BddPointer {
        if let Some(copy) = node.is_terminal().then_some(node).or(copies.get(&node).copied()) {
            return copy;
        }
        let low = self.copy(source, source.low_link_of(node), copies);
        let high = self.copy(source, source.high_link_of(node), copies);
        let copy = self.node(source.var_of(node), low, high);
        copies.insert(node, copy);
        copy
    }

    fn finish(self, root: BddPointer) -> Diagram {
        Diagram::from_nodes(&self.nodes[..=root.to_index()])
    }
}
