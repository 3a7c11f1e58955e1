//! Writes a product for Graphviz and for PRISM.

use super::product::{INITIAL, Product, VIOLATED};
use dejavu_syntax::dot_label as quoted;
use std::collections::BTreeMap;

impl Product<'_> {
    pub fn dot(&self) -> String {
        let mut text =
            format!("digraph {{\n  rankdir=LR\n  start [shape=point]\n  start -> {INITIAL}\n");
        for (state, (name, edges)) in self.names.iter().zip(&self.edges).enumerate() {
            let style = if state == VIOLATED { ", peripheries=2, color=red" } else { "" };
            text += &format!("  {state} [label={}{style}]\n", quoted(name));
            for edge in edges {
                let label = quoted(&format!("{}: {}", edge.probability, edge.event));
                text += &format!("  {state} -> {} [label={label}]\n", edge.to);
            }
        }
        text + "}\n"
    }

    /// The `.tra` file of PRISM's explicit format, in which a state that ends the trace loops.
    pub fn prism_transitions(&self) -> String {
        let mut matrix = BTreeMap::new();
        for (from, edges) in self.edges.iter().enumerate() {
            matrix.extend(edges.is_empty().then_some(((from, from), 1.0)));
            for edge in edges {
                *matrix.entry((from, edge.to)).or_insert(0.0) += edge.probability;
            }
        }
        // Rounding can take a sum just past 1, which PRISM refuses.
        let row =
            |((from, to), &share): (&(_, _), _)| format!("{from} {to} {}\n", f64::min(share, 1.0));
        let rows = matrix.iter().map(row);
        format!("{} {}\n{}", self.edges.len(), matrix.len(), rows.collect::<String>())
    }

    /// The `.lab` file, for the query `P=? [ F "violated" ]`.
    pub fn prism_labels(&self) -> String {
        format!("0=\"init\" 1=\"deadlock\" 2=\"violated\"\n{INITIAL}: 0\n{VIOLATED}: 2\n")
    }
}
