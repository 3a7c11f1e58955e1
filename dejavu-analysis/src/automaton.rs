//! The minimal state graph of one property, for Graphviz.

use crate::machine::{Cone, Machine, OTHER};
use crate::{Budget, Cause, Decided, IndexSet, Subject};
use dejavu_syntax::dot_label as quoted;
use itertools::Itertools;
use std::collections::BTreeMap;

/// Each set of expired clocks is an input of its own.
const MOST_CLOCKS: usize = 16;

/// A set of clocks, as bits.
type Clocks = usize;

/// States are numbered from the initial one.
struct Graph {
    /// For each state, whether the event that led to it violated the property.
    violated: Vec<bool>,
    /// For each state, an edge for each letter and, within that, for each set of expired clocks.
    edges: Vec<Vec<Edge>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Edge {
    to: usize,
    resets: Clocks,
}

/// Numbers that the property orders get one placement: no ties, and spread among the constants.
pub fn automaton(
    subject: &Subject,
    property: usize,
    values: usize,
    budget: &Budget,
) -> Decided<String> {
    let mut machine = Machine::open(&[subject], values, budget)?;
    let holds = machine.holds(0, property, budget)?;
    let cone = Cone::new(&machine.circuit, &[holds]);
    if cone.clocks.len() > MOST_CLOCKS {
        return Err(Cause::Size.into());
    }
    let graph = Graph::explore(&cone, budget)?.minimal(budget)?;
    let name = |&letter: &usize| match letter {
        OTHER => "any other event".into(),
        _ => escaped(&machine.universe.event(letter, &[]).to_string()),
    };
    let title = format!("{} (--values {values})", subject.properties()[property]);
    Ok(graph.dot(&title, &cone, &cone.letters.iter().map(name).collect_vec()))
}

impl Graph {
    fn explore(cone: &Cone, budget: &Budget) -> Decided<Self> {
        let mut states = IndexSet::from_iter([(vec![false; cone.latches.len()], false)]);
        let (mut edges, mut depths) = (Vec::new(), vec![0]);
        let clocks = cone.clocks.len();
        let weight = (cone.letters.len() << clocks) + cone.latches.len() / 32;
        while let Some((state, _)) = states.get_index(edges.len()).cloned() {
            let (mut row, depth) = (Vec::new(), depths[edges.len()]);
            for (&letter, expired) in cone.letters.iter().cartesian_product(0..1 << clocks) {
                let size = states.len().saturating_mul(weight);
                budget.check(size).map_err(|undecided| undecided.after(depth))?;
                let expired = (0..clocks).map(|clock| has(expired, clock)).collect_vec();
                let levels = cone.step(&state, letter, &expired);
                let next = (cone.next_state(&levels), !levels.is_set(cone.outputs[0]));
                let resets = cone.clocks.iter().positions(|clock| levels.is_set(clock.reset));
                let resets = resets.map(|clock| 1 << clock).sum();
                row.push(Edge { to: states.insert_full(next).0, resets });
            }
            depths.resize(states.len(), depth + 1);
            edges.push(row);
        }
        Ok(Self { violated: states.iter().map(|&(_, violated)| violated).collect(), edges })
    }

    /// Moore's algorithm: splits classes of states until the members of each behave alike.
    fn minimal(&self, budget: &Budget) -> Decided<Self> {
        let mut classes = vec![0; self.edges.len()];
        loop {
            budget.check(0)?;
            let mut behaviours = IndexSet::default();
            let refined = self.violated.iter().zip(&self.edges).map(|(&violated, row)| {
                let row = row.iter().map(|edge| Edge { to: classes[edge.to], ..*edge });
                behaviours.insert_full((violated, row.collect_vec())).0
            });
            let refined = refined.collect_vec();
            if refined == classes {
                let (violated, edges) = behaviours.into_iter().unzip();
                return Ok(Self { violated, edges });
            }
            classes = refined;
        }
    }

    fn dot(&self, title: &str, cone: &Cone, letters: &[String]) -> String {
        let mut lines = vec![
            format!("digraph {{\n  label={}\n  rankdir=LR\n  node [shape=circle]", quoted(title)),
            "  start [shape=point]\n  start -> 0".into(),
        ];
        for (state, row) in self.edges.iter().enumerate() {
            let style = " [shape=doublecircle, color=red, xlabel=\"violated\"]";
            lines.push(format!("  {state}{}", if self.violated[state] { style } else { "" }));
            for (to, labels) in labels(row, cone, letters) {
                lines.push(format!("  {state} -> {to} [label=\"{}\"]", labels.join("\\n")));
            }
        }
        lines.join("\n") + "\n}\n"
    }
}

/// The labels of one state's edges, by their targets. A letter that acts as any other is left out.
fn labels(row: &[Edge], cone: &Cone, letters: &[String]) -> BTreeMap<usize, Vec<String>> {
    let clocks = || 0..cone.clocks.len();
    let by_letter = row.chunks(1 << cone.clocks.len()).collect_vec();
    let mut labels = BTreeMap::<_, Vec<_>>::new();
    for (at, (letter, &edges)) in letters.iter().zip(&by_letter).enumerate() {
        if at + 1 < letters.len() && Some(&edges) == by_letter.last() {
            continue;
        }
        let matters = |at: usize| (0..edges.len()).any(|set| edges[set] != edges[set ^ (1 << at)]);
        let read: Clocks = clocks().filter(|&clock| matters(clock)).map(|clock| 1 << clock).sum();
        for (expired, edge) in edges.iter().enumerate().filter(|(set, _)| set & !read == 0) {
            let guards = clocks().filter(|&clock| has(read, clock)).map(|clock| {
                let relation = if has(expired, clock) { ">" } else { "<=" };
                format!(" [c{} {relation} {}]", clock + 1, cone.clocks[clock].bound)
            });
            let resets = clocks().filter(|&clock| has(edge.resets, clock));
            let resets = resets.map(|clock| format!(" / c{} := 0", clock + 1));
            let label = format!("{letter}{}", guards.chain(resets).format(""));
            labels.entry(edge.to).or_default().push(label);
        }
    }
    labels
}

/// Text to put between the quotes of a label.
fn escaped(text: &str) -> String {
    let quoted = quoted(text);
    quoted[1..quoted.len() - 1].into()
}

fn has(clocks: Clocks, clock: usize) -> bool {
    clocks >> clock & 1 == 1
}
