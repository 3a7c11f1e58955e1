//! Draws a spec's syntax trees for Graphviz.

use dejavu_syntax::ast::{Callee, Definition, Formula, FormulaKind, Property, Spec};

const LONGEST_LABEL: usize = 100;

const EVENT: &str = r##", fillcolor="#d9f0d3""##;
const TEMPORAL: &str = r##", fillcolor="#fde3c0""##;
const RULE: &str = r##", fillcolor="#d4e4f7""##;
const MACRO: &str = r##", fillcolor="#e9ddf2""##;

/// One graph with a cluster per property, which also holds its rules and the macros that it
/// reaches. A dashed edge leads from each call to its definition.
pub fn render(spec: &Spec) -> String {
    let mut text = String::from(concat!(
        "digraph spec {\n",
        "  graph [fontname=Helvetica, labeljust=l, style=rounded, color=gray60];\n",
        "  node [fontname=Helvetica, shape=box, style=\"rounded,filled\", fillcolor=white, ",
        "width=0.4, height=0.35];\n",
        "  edge [arrowsize=0.6];\n",
    ));
    for property in &spec.properties {
        let definitions = property.rules.iter().collect();
        text += &Cluster { spec, property, definitions, lines: Vec::new(), nodes: 0 }.draw();
    }
    text + "}\n"
}

struct Cluster<'a> {
    spec: &'a Spec,
    property: &'a Property,
    /// The rules, and then the macros called so far.
    definitions: Vec<&'a Definition>,
    lines: Vec<String>,
    nodes: usize,
}

impl<'a> Cluster<'a> {
    fn draw(mut self) -> String {
        let name = &self.property.name;
        self.lines.push(format!("label={};", quoted(&format!("prop {name}"))));
        self.formula(&self.property.formula);
        let mut drawn = 0;
        while let Some(&definition) = self.definitions.get(drawn) {
            self.definition(definition, drawn < self.property.rules.len());
            drawn += 1;
        }
        format!("  subgraph \"cluster_{name}\" {{\n    {}\n  }}\n", self.lines.join("\n    "))
    }

    fn definition(&mut self, Definition { head, body }: &'a Definition, is_rule: bool) {
        let (label, fill) =
            if is_rule { (format!("{head} :="), RULE) } else { (format!("pred {head} ="), MACRO) };
        let id = self.id(&head.name.text);
        self.lines.push(format!("{id} [label={}{fill}, penwidth=2];", quoted(&label)));
        let body = self.formula(body);
        self.lines.push(format!("{id} -> {body};"));
    }

    /// Returns the id of the formula's node.
    fn formula(&mut self, formula: &'a Formula) -> String {
        self.nodes += 1;
        let id = self.id(&self.nodes.to_string());
        let operands = formula.operands();
        let order = if operands.len() > 1 { ", ordering=out" } else { "" };
        let (label, fill) = (quoted(&formula.operator()), self.fill(formula));
        self.lines.push(format!("{id} [label={label}{fill}{order}];"));
        if let FormulaKind::Call { name, .. } = &formula.kind {
            self.link(&id, &name.text);
        }
        for operand in operands {
            let operand = self.formula(operand);
            self.lines.push(format!("{id} -> {operand};"));
        }
        id
    }

    fn link(&mut self, call: &str, name: &str) {
        let style = match self.spec.callee(self.property, name) {
            // A rule may call itself, so these edges must not decide what is drawn above what.
            Some(Callee::Rule(_)) => "color=steelblue, constraint=false",
            Some(Callee::Macro(definition)) => {
                if !self.definitions.iter().any(|known| std::ptr::eq(*known, definition)) {
                    self.definitions.push(definition);
                }
                "color=purple"
            }
            Some(Callee::Event(_)) | None => return,
        };
        self.lines.push(format!("{call} -> {} [style=dashed, {style}];", self.id(name)));
    }

    fn fill(&self, formula: &Formula) -> &'static str {
        use FormulaKind::*;
        match &formula.kind {
            Call { name, .. } => match self.spec.callee(self.property, &name.text) {
                Some(Callee::Rule(_)) => RULE,
                Some(Callee::Macro(_)) => MACRO,
                Some(Callee::Event(_)) | None => EVENT,
            },
            Previous(_) | Once(..) | Historically(..) => TEMPORAL,
            Since { .. } | StrictlySince { .. } | Interval { .. } => TEMPORAL,
            _ => "",
        }
    }

    /// Ids are local to the property, so that a change to one leaves the lines of the others alone.
    fn id(&self, local: &str) -> String {
        format!("\"{}.{local}\"", self.property.name)
    }
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
pub fn quoted(label: &str) -> String {
    let mut text: String = label.chars().take(LONGEST_LABEL).collect();
    if text.len() < label.len() {
        text.push('…');
    }
    if text.contains(';') {
        text = text.replace('&', "&amp;");
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
