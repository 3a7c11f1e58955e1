//! Draws a spec's syntax trees for Graphviz.

use dejavu_syntax::ast::{Definition, Formula, FormulaKind, Property};
use dejavu_syntax::{Spec, dot_label as quoted};
use foldhash::HashMap;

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
    let macros = by_name(&spec.written.macros);
    for property in &spec.written.properties {
        let (rules, definitions) = (by_name(&property.rules), property.rules.iter().collect());
        text +=
            &Cluster { macros: &macros, rules, property, definitions, lines: Vec::new(), nodes: 0 }
                .draw();
    }
    text + "}\n"
}

type Definitions<'a> = HashMap<&'a str, &'a Definition>;

fn by_name(definitions: &[Definition]) -> Definitions<'_> {
    definitions.iter().map(|it| (it.head.name.text.as_str(), it)).collect()
}

/// A macro is drawn once, as it is written, however often it is called.
struct Cluster<'a> {
    macros: &'a Definitions<'a>,
    rules: Definitions<'a>,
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
        if let FormulaKind::Call { callee: name, .. } = &formula.kind {
            self.link(&id, &name.text);
        }
        for operand in operands {
            let operand = self.formula(operand);
            self.lines.push(format!("{id} -> {operand};"));
        }
        id
    }

    fn link(&mut self, call: &str, name: &str) {
        let style = match self.macros.get(name) {
            // A rule may call itself, so these edges must not decide what is drawn above what.
            _ if self.rules.contains_key(name) => "color=steelblue, constraint=false",
            Some(&definition) => {
                if !self.definitions.iter().any(|known| std::ptr::eq(*known, definition)) {
                    self.definitions.push(definition);
                }
                "color=purple"
            }
            None => return,
        };
        self.lines.push(format!("{call} -> {} [style=dashed, {style}];", self.id(name)));
    }

    fn fill(&self, formula: &Formula) -> &'static str {
        match &formula.kind {
            FormulaKind::Call { callee, .. } if self.rules.contains_key(&*callee.text) => RULE,
            FormulaKind::Call { callee, .. } if self.macros.contains_key(&*callee.text) => MACRO,
            FormulaKind::Call { .. } => EVENT,
            _ if formula.is_temporal() => TEMPORAL,
            _ => "",
        }
    }

    /// Ids are local to the property, so that a change to one leaves the lines of the others alone.
    fn id(&self, local: &str) -> String {
        format!("\"{}.{local}\"", self.property.name)
    }
}
