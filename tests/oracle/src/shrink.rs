//! Makes a failing case small enough to read.

use crate::draft::{self, Draft, quantify};
use crate::trace::Case;
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Definition, Formula, FormulaKind, Head};

/// Drops events, properties and subformulas for as long as the spec is well formed and the case
/// still `fails`.
pub fn shrink(mut case: Case, fails: impl Fn(&Case) -> bool) -> Case {
    loop {
        shorten_trace(&mut case, &fails);
        let Some(spec) = dejavu_syntax::parse(&case.spec).spec else { return case };
        let mut texts: Vec<_> = simpler_specs(&spec).iter().map(Draft::to_string).collect();
        texts.retain(|text| text.len() < case.spec.len());
        texts.sort_by_key(String::len);
        texts.dedup();
        let smaller = (texts.into_iter())
            .filter(|text| dejavu_syntax::parse(text).spec.is_some())
            .map(|spec| Case { spec, trace: case.trace.clone() })
            .find(&fails);
        match smaller {
            Some(smaller) => case = smaller,
            None => return case,
        }
    }
}

fn shorten_trace(case: &mut Case, fails: impl Fn(&Case) -> bool) {
    let mut size = case.trace.len();
    while size > 0 {
        let mut end = case.trace.len();
        while end >= size {
            let mut shorter = case.clone();
            shorter.trace.drain(end - size..end);
            if fails(&shorter) {
                *case = shorter;
            }
            end -= size;
        }
        size /= 2;
    }
}

fn simpler_specs(spec: &Spec) -> Vec<Draft> {
    let whole = Printer(None).spec(spec);
    let mut drafts = vec![whole.clone()];
    for index in (0..spec.written.properties.len()).filter(|_| spec.written.properties.len() > 1) {
        let mut fewer = whole.clone();
        fewer.properties.remove(index);
        drafts.push(fewer);
    }
    let definitions =
        spec.written.macros.iter().chain(spec.written.properties.iter().flat_map(|p| &p.rules));
    let formulas = spec.written.properties.iter().map(|property| &property.formula);
    let mut pending: Vec<_> = definitions.map(|d| &d.body).chain(formulas).collect();
    while let Some(formula) = pending.pop() {
        let operands = formula.operands();
        let texts = operands.iter().map(|operand| Printer(None).formula(operand));
        for text in texts.chain(["true".to_owned(), "false".to_owned()]) {
            drafts.push(Printer(Some((formula, &text))).spec(spec));
        }
        pending.extend(operands);
    }
    drafts
}

/// Prints a spec, perhaps with other text in the place of one subformula.
struct Printer<'a>(Option<(&'a Formula, &'a str)>);

impl Printer<'_> {
    fn spec(&self, spec: &Spec) -> Draft {
        let definitions = |all: &[Definition]| all.iter().map(|d| self.definition(d)).collect();
        let properties = spec.written.properties.iter().map(|property| draft::Property {
            name: property.name.text.clone(),
            formula: self.formula(&property.formula),
            rules: definitions(&property.rules),
        });
        let (macros, properties) = (definitions(&spec.written.macros), properties.collect());
        Draft { events: Vec::new(), macros, properties }
    }

    fn definition(&self, definition: &Definition) -> draft::Definition {
        let Head { name, parameters } = &definition.head;
        draft::Definition {
            name: name.text.clone(),
            parameters: parameters.iter().map(|name| name.text.clone()).collect(),
            body: self.formula(&definition.body),
        }
    }

    fn formula(&self, formula: &Formula) -> String {
        if let Some((_, text)) = self.0.filter(|(target, _)| std::ptr::eq(*target, formula)) {
            return text.to_owned();
        }
        let parts: Vec<_> = formula.operands().into_iter().map(|p| self.formula(p)).collect();
        let operator = formula.operator();
        match (&formula.kind, &parts[..]) {
            (_, []) => operator,
            (FormulaKind::Quantified { variable, .. }, [body]) => {
                let keyword = operator.split(' ').next().unwrap_or_default();
                quantify(keyword, &variable.text, body.clone())
            }
            (FormulaKind::Interval { .. }, _) => format!("[{})", parts.join(", ")),
            (_, [operand]) => format!("{operator} {operand}"),
            _ => format!("({})", parts.join(&format!(" {operator} "))),
        }
    }
}
