//! Finds the conditions and the runs of ops that repeat, so that each is written once, as a method.

use dejavu_planner::UniqueNames;
use dejavu_planner::plan::{ColumnId, Condition, Local, Op, Operand, Read, Site, Walk};
use dejavu_runtime::Type;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use proc_macro2::Ident;
use quote::format_ident;

/// A piece with fewer reads than this is as short as a call.
const FEWEST_READS: usize = 3;

/// Its parameters are the [`Operand::Argument`]s.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    Condition(Condition),
    Ops(Vec<Op>),
}

/// What the first use of a piece would call it and its parameters.
#[derive(Clone)]
pub(super) struct Method {
    pub name: String,
    pub doc: String,
    pub parameters: Vec<String>,
    pub owner: Option<String>,
}

#[derive(Default)]
pub(super) struct Shared {
    /// Each piece as it was first met, and whether it has been met again.
    pieces: IndexMap<Piece, (Piece, Method, bool)>,
    is_decided: bool,
}

impl Piece {
    /// `condition` with parameters for what it takes from around it, and their values. `outer` values
    /// are bound there.
    pub fn of_condition(condition: &Condition, outer: usize) -> Option<(Self, Vec<Operand>)> {
        let reads = condition.reads();
        (reads.len() >= FEWEST_READS && !reads.iter().any(|it| matches!(it, Read::Local(_))))
            .then_some(())?;
        let (mut condition, mut values) = (condition.clone(), IndexSet::new());
        Walk::new(abstraction(outer, &mut values)).condition(&mut condition);
        Some((Self::Condition(condition), values.into_iter().collect()))
    }

    pub fn of_ops(ops: &[Op]) -> Option<(Self, Vec<Operand>)> {
        let is_check = matches!(ops, [Op::Check { .. }]);
        (is_check || ops.iter().flat_map(Op::reads).count() >= FEWEST_READS).then_some(())?;
        let (mut ops, mut values, mut locals) = (ops.to_vec(), IndexSet::new(), IndexSet::new());
        let mut walk = Walk::new(abstraction(0, &mut values));
        ops.iter_mut().for_each(|op| walk.op(op));
        drop(walk);
        let uses = ops.iter_mut().flat_map(Op::locals_mut).map(|local| {
            *local = Local(locals.insert_full(*local).0);
            *local
        });
        // Each local is computed once and used once, and both have to be here.
        let is_whole = uses.counts().values().all(|&count| count == 2);
        is_whole.then(|| (Self::Ops(ops), values.into_iter().collect()))
    }

    /// What its loops call their variables makes no difference.
    fn without_names(&self) -> Self {
        let mut walk = Walk::new(|site: Site, _: &[ColumnId]| {
            if let Site::Rows(rows) = site {
                rows.names.fill(String::new());
            }
        });
        let mut piece = self.clone();
        match &mut piece {
            Self::Condition(condition) => walk.condition(condition),
            Self::Ops(ops) => ops.iter_mut().for_each(|op| walk.op(op)),
        }
        piece
    }
}

fn abstraction(outer: usize, values: &mut IndexSet<Operand>) -> impl FnMut(Site, &[ColumnId]) {
    move |site, _| {
        for operand in site.operands() {
            match operand {
                Operand::Constant(..) => {}
                Operand::Bound(at) | Operand::Spelling(at) if *at >= outer => *at -= outer,
                _ => {
                    *operand = Operand::Argument(values.insert_full(operand.clone()).0, Type::Text)
                }
            }
        }
    }
}

impl Shared {
    /// The method to call for `piece`, or `None` to write it out. While pieces are being counted, that
    /// is so only the first time, so that its parts count once.
    pub fn method(&mut self, piece: Piece, wanted: impl FnOnce() -> Method) -> Option<Ident> {
        let key = piece.without_names();
        if let Some((_, method, is_repeated)) = self.pieces.get_mut(&key) {
            *is_repeated = true;
            return Some(format_ident!(
                "{}",
                if self.is_decided { &method.name } else { "shared" }
            ));
        }
        if !self.is_decided {
            self.pieces.insert(key, (piece, wanted(), false));
        }
        None
    }

    /// The pieces that have methods: none while they are being counted.
    pub fn decided(&self) -> Vec<(Piece, Method)> {
        let pieces = self.pieces.values().filter(|_| self.is_decided);
        pieces.map(|(piece, method, _)| (piece.clone(), method.clone())).collect()
    }

    pub fn keep_repeated(&mut self) {
        let mut names = UniqueNames::default();
        self.pieces.retain(|_, (.., is_repeated)| *is_repeated);
        self.pieces.values_mut().for_each(|(_, method, _)| method.name = names.claim(&method.name));
        self.is_decided = true;
    }
}
