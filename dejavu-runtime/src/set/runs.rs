//! The inline form of a set over one variable: runs of consecutive codes.

use smallvec::SmallVec;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A long list of runs is a tree, so that a set made from another shares most of its memory.
/// Each part speaks only for the codes that lead to it.
#[derive(Clone, Debug)]
pub(super) enum Runs {
    Constant(bool),
    /// The codes at which membership flips, ascending; below the first, none is a member.
    Bounds(Arc<[u32]>),
    Fork(Arc<Fork>),
}

#[derive(Debug)]
pub(super) struct Fork {
    /// The first code of `high`.
    middle: u32,
    low: Runs,
    high: Runs,
}

pub(super) type Span = RangeInclusive<u32>;
pub(super) const ALL_CODES: Span = 0..=u32::MAX;
/// This code and those just below it are never handed out.
pub(super) const UNSEEN: u32 = u32::MAX;

const MOST_BOUNDS: usize = 48;

impl Runs {
    pub(super) fn new(bounds: &[u32]) -> Self {
        Self::within(bounds, &ALL_CODES)
    }

    pub(super) fn single(code: u32) -> Self {
        code.checked_add(1).map_or_else(|| Self::new(&[code]), |next| Self::new(&[code, next]))
    }

    fn within(bounds: &[u32], span: &Span) -> Self {
        let (first, inside) = clip(bounds, span);
        let Some(&last) = inside.last() else { return Self::Constant(first) };
        if inside.len() <= MOST_BOUNDS {
            let start = first.then_some(*span.start());
            return Self::Bounds(start.into_iter().chain(inside.iter().copied()).collect());
        }
        // Halving by position, and not by content, keeps a tree shallow however it grows.
        let halfway = span.start().midpoint(*span.end()) + 1;
        let beyond_all = last.checked_add(1).and_then(u32::checked_next_power_of_two);
        let middle = beyond_all.filter(|_| *span.end() == u32::MAX).unwrap_or(halfway);
        let [low, high] = halves(span, middle).map(|half| Self::within(bounds, &half));
        Self::Fork(Arc::new(Fork { middle, low, high }))
    }

    #[inline]
    pub(super) fn contains(&self, code: u32) -> bool {
        match self.narrowed(&(code..=code)) {
            Self::Bounds(bounds) => bounds.partition_point(|&bound| bound <= code) % 2 == 1,
            part => matches!(part, Self::Constant(true)),
        }
    }

    /// The smallest part that speaks for all of `span`.
    #[inline]
    fn narrowed(&self, span: &Span) -> &Self {
        let mut part = self;
        loop {
            part = match part {
                Self::Fork(fork) if *span.end() < fork.middle => &fork.low,
                Self::Fork(fork) if *span.start() >= fork.middle => &fork.high,
                _ => return part,
            };
        }
    }

    /// Whether the first code of `span` is a member, and where that flips. A fork has neither.
    fn leaf(&self, span: &Span) -> Result<(bool, &[u32]), u32> {
        match self {
            Self::Constant(value) => Ok((*value, &[])),
            Self::Bounds(bounds) => Ok(clip(bounds, span)),
            Self::Fork(fork) => Err(fork.middle),
        }
    }

    /// Within `span`, the codes for which `operator` holds of membership in the two sets.
    pub(super) fn combine(
        &self,
        other: &Self,
        span: &Span,
        operator: fn(bool, bool) -> bool,
    ) -> Self {
        let (left, right) = (self.narrowed(span), other.narrowed(span));
        let outcomes = match (left.leaf(span), right.leaf(span)) {
            (Ok((a, [])), _) => Some(([false, true].map(|b| operator(a, b)), right)),
            (_, Ok((b, []))) => Some(([false, true].map(|a| operator(a, b)), left)),
            _ => None,
        };
        match (outcomes, left.leaf(span), right.leaf(span)) {
            (Some(([when_out, when_in], _)), ..) if when_out == when_in => Self::Constant(when_in),
            (_, Ok((a, [])), Ok((b, []))) => Self::Constant(operator(a, b)),
            (Some(([false, true], unchanged)), ..) if !unchanged.is_uniform(span) => {
                unchanged.clone()
            }
            (_, Ok(a), Ok(b)) => Self::within(&merge(a, b, operator), span),
            (_, Err(middle), _) | (_, _, Err(middle)) => {
                let [low, high] =
                    halves(span, middle).map(|half| left.combine(right, &half, operator));
                Self::join(low, middle, high, span)
            }
        }
    }

    /// Whether a fork, of which `span` may be just a part, has no bound in it.
    fn is_uniform(&self, span: &Span) -> bool {
        match self.narrowed(span).leaf(span) {
            Ok((_, flips)) => flips.is_empty(),
            Err(middle) => {
                self.contains(middle - 1) == self.contains(middle)
                    && halves(span, middle).iter().all(|half| self.narrowed(half).is_uniform(half))
            }
        }
    }

    fn join(low: Self, middle: u32, high: Self, span: &Span) -> Self {
        let [low_span, high_span] = halves(span, middle);
        let (low, high) = (low.narrowed(&low_span), high.narrowed(&high_span));
        if let (Ok(a), Ok(b)) = (low.leaf(&low_span), high.leaf(&high_span))
            && a.1.len() + b.1.len() < MOST_BOUNDS / 2
        {
            let mut bounds = Vec::new();
            append(&mut bounds, *span.start(), a);
            append(&mut bounds, middle, b);
            return Self::within(&bounds, span);
        }
        Self::Fork(Arc::new(Fork { middle, low: low.clone(), high: high.clone() }))
    }

    /// Calls `leaf` with each part in order: its codes, whether the first is a member, and where
    /// that flips. Leaves out the forks that `enter` turns down.
    pub(super) fn visit(
        &self,
        span: &Span,
        enter: &mut impl FnMut(*const Fork, &Span) -> bool,
        leaf: &mut impl FnMut(&Span, (bool, &[u32])),
    ) {
        match self.narrowed(span) {
            Self::Fork(fork) if enter(Arc::as_ptr(fork), span) => {
                let [low, high] = halves(span, fork.middle);
                fork.low.visit(&low, enter, leaf);
                fork.high.visit(&high, enter, leaf);
            }
            part => part.leaf(span).into_iter().for_each(|runs| leaf(span, runs)),
        }
    }

    /// The codes at which membership flips, ascending; below the first, none is a member.
    pub(super) fn bounds(&self) -> Vec<u32> {
        let mut bounds = Vec::new();
        self.visit(&ALL_CODES, &mut |_, _| true, &mut |span, runs| {
            append(&mut bounds, *span.start(), runs)
        });
        bounds
    }

    /// An estimate of the memory that this set does not share with the one it was made from.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Constant(_) => 0,
            Self::Bounds(bounds) => size_of_val(&**bounds),
            Self::Fork(_) => 16 * size_of::<Fork>(),
        }
    }
}

fn halves(span: &Span, middle: u32) -> [Span; 2] {
    [*span.start()..=middle - 1, middle..=*span.end()]
}

fn clip<'a>(bounds: &'a [u32], span: &Span) -> (bool, &'a [u32]) {
    let passed = bounds.partition_point(|bound| bound <= span.start());
    (passed % 2 == 1, &bounds[passed..bounds.partition_point(|bound| bound <= span.end())])
}

fn append(bounds: &mut Vec<u32>, start: u32, (first, flips): (bool, &[u32])) {
    bounds.extend((first != (bounds.len() % 2 == 1)).then_some(start));
    bounds.extend(flips);
}

fn merge(
    (mut in_left, mut left): (bool, &[u32]),
    (mut in_right, mut right): (bool, &[u32]),
    operator: fn(bool, bool) -> bool,
) -> SmallVec<[u32; 64]> {
    let (mut merged, mut code) = (SmallVec::new(), 0);
    loop {
        if operator(in_left, in_right) != (merged.len() % 2 == 1) {
            merged.push(code);
        }
        let Some(&next) = left.first().into_iter().chain(right.first()).min() else {
            return merged;
        };
        for (is_in, flips) in [(&mut in_left, &mut left), (&mut in_right, &mut right)] {
            if let Some(rest) = flips.strip_prefix(&[next]) {
                (*is_in, *flips) = (!*is_in, rest);
            }
        }
        code = next;
    }
}
