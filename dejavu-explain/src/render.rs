//! Writes explanations for the terminal, for programs and for Graphviz.

use crate::tree::{Explanation, Node};
use crate::wording::call;
use dejavu_driver::printable;
use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

/// The characters on a line of a Graphviz label, unless one word has more.
const LABEL_WIDTH: usize = 60;

impl Explanation {
    /// The verdict and its event, as one line.
    pub fn title(&self) -> String {
        let Self { property, event, .. } = self;
        let verdict = if self.holds { "holds" } else { "is violated" };
        let time = event.time.as_ref().map_or(String::new(), |time| format!(" at time {time}"));
        let (number, file, line, event) = (event.number, &event.file, event.line, call(event));
        format!("Property {property} {verdict} at event {number}, {event}{time} ({file}:{line})")
    }
}

/// The title and the tree, safe for a terminal.
impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&self.title()))?;
        branch(f, &self.tree, "", true)
    }
}

fn branch(f: &mut Formatter<'_>, node: &Node, indent: &str, is_last: bool) -> fmt::Result {
    let (fork, below) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
    writeln!(f, "{indent}{fork}{}", printable(&node.text))?;
    let (indent, count) = (format!("{indent}{below}"), node.children.len());
    (1..).zip(&node.children).try_for_each(|(at, child)| branch(f, child, &indent, at == count))
}

/// One line of JSON. It also escapes what JSON allows but would act on a terminal.
pub fn json(explanation: &Explanation) -> String {
    let text = serde_json::to_string(explanation).expect("the tree has no maps");
    let mut line = String::new();
    for piece in text.split_inclusive(|_| true) {
        match printable(piece) {
            Cow::Borrowed(_) => line += piece,
            Cow::Owned(_) => line.extend(piece.encode_utf16().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    line + "\n"
}

/// One graph, with a cluster for each explanation. True claims are green and false ones red.
pub fn dot(explanations: &[Explanation]) -> String {
    let mut text = String::from(concat!(
        "digraph explanation {\n",
        "  graph [fontname=Helvetica, labeljust=l, style=rounded, color=gray60, ordering=out];\n",
        "  node [fontname=Helvetica, shape=box, style=\"rounded,filled\"];\n",
    ));
    let mut nodes = 0;
    for (at, explanation) in explanations.iter().enumerate() {
        text +=
            &format!("  subgraph cluster_{at} {{\n    label={};\n", label(&explanation.title()));
        draw(&explanation.tree, &mut nodes, &mut text);
        text += "  }\n";
    }
    text + "}\n"
}

/// Returns the node's number.
fn draw(node: &Node, nodes: &mut usize, text: &mut String) -> usize {
    *nodes += 1;
    let (id, colour) = (*nodes, if node.holds { "#d9f0d3" } else { "#fbd9d3" });
    *text += &format!("    n{id} [label={}, fillcolor=\"{colour}\"];\n", label(&node.text));
    for child in &node.children {
        let child = draw(child, nodes, text);
        *text += &format!("    n{id} -> n{child};\n");
    }
    id
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn label(text: &str) -> String {
    let (mut label, mut width) = (String::new(), 0);
    for word in printable(text).split_inclusive(' ') {
        let length = word.chars().count();
        if width > 0 && width + length > LABEL_WIDTH {
            label += "\\l";
            width = 0;
        }
        label += &word.replace('&', "&amp;").replace('\\', "\\\\").replace('"', "\\\"");
        width += length;
    }
    format!("\"{label}\\l\"")
}
