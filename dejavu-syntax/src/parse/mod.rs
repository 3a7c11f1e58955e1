//! Turns text into items, one at a time, so that a syntax error hides nothing after it.

mod expected;
mod formula;
mod grammar;
mod tokens;

use crate::ast::{Definition, Head, Items, Property};
use crate::diagnostic::Findings;
use grammar::{Grammar, Result};
pub(crate) use grammar::{Rule, is_number, matched};
use pest::Parser;
use pest::iterators::Pair;
use std::collections::HashSet;
use tokens::Tokens;

/// The items of a spec, not yet checked.
#[derive(Default)]
pub(crate) struct Document<'a> {
    pub items: Items,
    /// The words of the items that did not parse, which may have defined or used any of them.
    pub lost_words: HashSet<&'a str>,
}

pub(crate) fn document<'a>(source: &'a str, findings: &mut Findings) -> Document<'a> {
    let mut document = Document::default();
    let mut start = matched(Rule::gap, source).len();
    while start < source.len() && !findings.is_full() {
        let (end, outcome) = document.read_item(source, start);
        if let Err(diagnostic) = outcome {
            findings.add(diagnostic);
            let words = source[start..end].split(|c: char| !c.is_alphanumeric() && c != '_');
            document.lost_words.extend(words);
        }
        start = end + matched(Rule::gap, &source[end..]).len();
    }
    document
}

impl Document<'_> {
    /// Also returns where the next item may start.
    fn read_item(&mut self, source: &str, start: usize) -> (usize, Result<()>) {
        match Grammar::parse(Rule::item, &source[start..]) {
            Ok(mut pairs) => {
                let item = pairs.next().expect("the grammar gives one pair per item");
                (start + item.as_str().len(), self.add(item, start))
            }
            Err(error) => {
                let (at, diagnostic) = expected::explain(&error, source, start);
                let end = at + matched(Rule::debris, &source[at..]).len();
                (end.max(source.ceil_char_boundary(start + 1)), Err(diagnostic))
            }
        }
    }

    fn add(&mut self, item: Pair<'_, Rule>, offset: usize) -> Result<()> {
        let rule = item.as_rule();
        let mut tokens = Tokens::new(item, offset);
        match rule {
            Rule::property => self.items.properties.push(property(tokens)?),
            Rule::macro_item => {
                tokens.next();
                self.items.macros.push(definition(tokens)?);
            }
            _ => {
                while tokens.next().is_some() {
                    self.items.declarations.push(head(&mut tokens)?);
                }
            }
        }
        Ok(())
    }
}

fn property(mut tokens: Tokens<'_>) -> Result<Property> {
    let keyword = tokens.required().span;
    let name = tokens.required().name()?;
    tokens.eat(Rule::colon);
    let formula = formula::read(&mut tokens)?;
    let mut rules = Vec::new();
    while tokens.next().is_some() {
        rules.push(definition(tokens.required().inner())?);
    }
    let span = keyword.to(rules.last().map_or(formula.span, |rule| rule.body.span));
    Ok(Property { name, formula, rules, span })
}

fn definition(mut tokens: Tokens<'_>) -> Result<Definition> {
    let head = head(&mut tokens)?;
    tokens.next();
    Ok(Definition { head, body: formula::read(&mut tokens)? })
}

fn head(tokens: &mut Tokens<'_>) -> Result<Head> {
    let mut parts = tokens.required().inner();
    let name = parts.required().name()?;
    let parameters = parts.filter(|part| part.rule == Rule::name).map(|part| part.name());
    Ok(Head { name, parameters: parameters.collect::<Result<_>>()? })
}
