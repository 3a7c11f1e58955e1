//! The grammar, and ways into the pairs that it gives.

use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "parse/pqtl.pest"]
pub struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// The start of `text` that `rule` matches, which is empty if there is none.
pub fn matched(rule: Rule, text: &str) -> &str {
    Grammar::parse(rule, text).map_or("", |pairs| pairs.as_str())
}

pub fn children(pair: Pair<'_>, rule: Rule) -> impl Iterator<Item = Pair<'_>> {
    pair.into_inner().filter(move |child| child.as_rule() == rule)
}

pub fn child<'a>(pair: &Pair<'a>, rule: Rule) -> Option<Pair<'a>> {
    children(pair.clone(), rule).next()
}

pub fn required<'a>(pair: &Pair<'a>, rule: Rule) -> Pair<'a> {
    child(pair, rule).expect("the grammar requires this part")
}
