//! Turns text into statements, one at a time, so that a syntax error hides nothing after it.

mod expected;
mod expression;
mod grammar;
mod precedence;

use crate::ast::{Action, Assignment, Clause, Declaration, Document};
use crate::limits::{MAX_DEPTH, MAX_SOURCE_BYTES, source_too_long, too_deep};
use dejavu_syntax::ast::{Name, Span};
use dejavu_syntax::{Diagnostic, Findings, fingerprint_of};
use grammar::{Grammar, Pair, Rule, child, children, matched, required};
use pest::Parser;
use precedence::Place;

pub fn document<'a>(source: &'a str, findings: &mut Findings) -> Document<'a> {
    let document = Document::default();
    let mut reader = Reader { source, start: 0, document, findings, is_initiating: false };
    match scan(source) {
        Ok(fingerprint) => {
            reader.document.fingerprint = fingerprint;
            reader.statements();
        }
        Err(error) => reader.findings.add(error),
    }
    reader.document
}

/// Checks the limits that the grammar relies on, and returns the fingerprint.
fn scan(source: &str) -> Result<u64, Diagnostic> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(source_too_long());
    }
    let pairs = Grammar::parse(Rule::tokens, source).into_iter().flatten();
    let (mut tokens, mut depth) = (Vec::new(), 0_usize);
    for token in pairs.flat_map(Pair::into_inner).filter(|pair| pair.as_rule() != Rule::gap) {
        depth = match (token.as_rule(), token.as_str()) {
            (Rule::boundary, _) => 0,
            (_, "(" | "[") => depth + 1,
            (_, ")" | "]") => depth.saturating_sub(1),
            _ => depth,
        };
        if depth > MAX_DEPTH {
            let span = token.as_span();
            return Err(too_deep(Span { start: span.start(), end: span.end() }));
        }
        tokens.push(token.as_str());
    }
    Ok(fingerprint_of(&tokens))
}

struct Reader<'a, 'f> {
    source: &'a str,
    /// Where the current statement starts. The positions of pairs count from here.
    start: usize,
    document: Document<'a>,
    findings: &'f mut Findings,
    is_initiating: bool,
}

impl Reader<'_, '_> {
    fn statements(&mut self) {
        loop {
            self.start += matched(Rule::gap, &self.source[self.start..]).len();
            if self.start == self.source.len() || self.findings.is_full() {
                return;
            }
            self.start = match Grammar::parse(Rule::statement, &self.source[self.start..]) {
                Ok(mut pairs) => {
                    let statement = pairs.next().expect("the grammar gives a pair per statement");
                    let end = self.start + statement.as_str().len();
                    self.add(statement);
                    let end = end + matched(Rule::gap, &self.source[end..]).len();
                    end + usize::from(self.source[end..].starts_with(';'))
                }
                Err(error) => self.recover(&error),
            };
        }
    }

    /// Reports a statement that did not parse, and returns where the next one may start.
    fn recover(&mut self, error: &pest::error::Error<Rule>) -> usize {
        let (at, diagnostic) = expected::explain(error, self.source, self.start);
        self.findings.add(diagnostic);
        let end = at + matched(Rule::debris, &self.source[at..]).len();
        let end = end.max(self.source.ceil_char_boundary(self.start + 1));
        let lost = &self.source[self.start..end];
        self.document.lost_words.extend(lost.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let is_head = !matched(Rule::on_word, lost).is_empty();
        if is_head || self.document.clauses.is_empty() && !self.is_initiating {
            self.is_initiating = !is_head;
            self.document.clauses.extend(is_head.then(Clause::default));
        }
        self.document.clauses.last_mut().into_iter().for_each(|clause| clause.is_damaged = true);
        end
    }

    fn add(&mut self, statement: Pair<'_>) {
        let span = self.span(&statement);
        let misplaced = match statement.as_rule() {
            Rule::initiate => {
                let is_late = self.is_initiating || !self.document.clauses.is_empty();
                self.is_initiating = true;
                is_late.then_some(("`initiate` is not first", "a program has one, before any `on`"))
            }
            Rule::head => {
                self.is_initiating = false;
                let event = Some(self.name(&required(&statement, Rule::event)));
                let parameters = children(statement, Rule::declaration);
                let parameters = parameters.map(|pair| self.declaration(&pair)).collect();
                self.document.clauses.push(Clause { event, parameters, span, ..<_>::default() });
                None
            }
            Rule::output => self.add_output(statement, span),
            _ => self.add_assignment(&statement, span),
        };
        if let Some((message, hint)) = misplaced {
            self.findings.add(Diagnostic::error(message).label(span, "").hint(hint));
        }
    }

    fn add_output(&mut self, output: Pair<'_>, span: Span) -> Option<Misplaced> {
        let actions = self.actions(output);
        let Some(clause) = self.document.clauses.last_mut() else {
            return Some(("this output is outside a clause", "put `on event(x: int)` before it"));
        };
        clause.outputs.extend(actions);
        clause.span.end = span.end;
        None
    }

    fn add_assignment(&mut self, pair: &Pair<'_>, span: Span) -> Option<Misplaced> {
        let target = self.declaration(&required(pair, Rule::declaration));
        let value = child(pair, Rule::expression).map(|it| self.expression(it, Place::Value));
        let assignment = Assignment { target, value };
        let Some(clause) = self.document.clauses.last_mut().filter(|_| !self.is_initiating) else {
            self.document.initial.push(assignment);
            let hint = "put `initiate` or `on event(x: int)` before it";
            return (!self.is_initiating).then_some(("this assignment is outside a clause", hint));
        };
        clause.assignments.push(assignment);
        clause.span.end = span.end;
        let hint = "a clause has its assignments first, and then its outputs";
        (!clause.outputs.is_empty() && !clause.is_damaged)
            .then_some(("this assignment follows an output", hint))
    }

    fn declaration(&mut self, pair: &Pair<'_>) -> Declaration {
        Declaration {
            name: self.name(&required(pair, Rule::word)),
            keys: self.expressions(child(pair, Rule::list)),
            type_name: self.name(&required(pair, Rule::type_name)),
        }
    }

    fn actions(&mut self, parent: Pair<'_>) -> Vec<Action> {
        parent.into_inner().filter_map(|pair| self.action(pair)).collect()
    }

    fn action(&mut self, pair: Pair<'_>) -> Option<Action> {
        match pair.as_rule() {
            Rule::skip => Some(Action::Skip),
            Rule::emission => Some(Action::Emit {
                event: self.name(&required(&pair, Rule::event)),
                arguments: self.expressions(child(&pair, Rule::arguments)),
            }),
            Rule::choice => Some(Action::Choose {
                condition: self.expression(required(&pair, Rule::expression), Place::Condition),
                branches: self.actions(pair).try_into().ok()?,
            }),
            _ => None,
        }
    }

    fn name(&self, pair: &Pair<'_>) -> Name {
        Name { text: pair.as_str().into(), span: self.span(pair) }
    }

    /// A pair that ends with an optional part includes the gap after it, and its span does not.
    fn span(&self, pair: &Pair<'_>) -> Span {
        let mut last = pair.clone();
        while let Some(inner) = last.clone().into_inner().next_back() {
            last = inner;
        }
        Span { start: self.start + pair.as_span().start(), end: self.start + last.as_span().end() }
    }
}

/// The message and the hint for a statement in the wrong place.
type Misplaced = (&'static str, &'static str);
