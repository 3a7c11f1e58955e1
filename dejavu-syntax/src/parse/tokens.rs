//! A cursor over what the grammar matched, and the values of single tokens.

use super::grammar::{Result, Rule};
use crate::ast::{Bound, Comparison, Name, Span, Term};
use crate::{Diagnostic, limits};
use pest::iterators::{Pair, Pairs};

/// The parts of one match.
pub struct Tokens<'a> {
    pairs: Pairs<'a, Rule>,
    /// Where the text given to the grammar starts in the source.
    offset: usize,
}

pub struct Token<'a> {
    pub rule: Rule,
    pub span: Span,
    pair: Pair<'a, Rule>,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let pair = self.pairs.next()?;
        let (start, end) = (pair.as_span().start(), pair.as_span().end());
        let span = Span { start: start + self.offset, end: end + self.offset };
        Some(Token { rule: pair.as_rule(), span, pair })
    }
}

impl<'a> Tokens<'a> {
    pub fn new(pair: Pair<'a, Rule>, offset: usize) -> Self {
        Self { pairs: pair.into_inner(), offset }
    }

    pub fn peek(&self) -> Option<Rule> {
        self.pairs.peek().map(|pair| pair.as_rule())
    }

    pub fn eat(&mut self, rule: Rule) -> Option<Token<'a>> {
        if self.peek() == Some(rule) { self.next() } else { None }
    }

    /// The next token, where the grammar demands one.
    pub fn required(&mut self) -> Token<'a> {
        self.next().expect("the grammar demands another token")
    }
}

impl<'a> Token<'a> {
    pub fn text(&self) -> &'a str {
        self.pair.as_str()
    }

    pub fn inner(self) -> Tokens<'a> {
        let offset = self.span.start - self.pair.as_span().start();
        Tokens::new(self.pair, offset)
    }

    fn limited_text(&self) -> Result<&'a str> {
        if self.text().len() > limits::MAX_TEXT_BYTES {
            return Err(limits::text_too_long(self.span));
        }
        Ok(self.text())
    }

    pub fn name(&self) -> Result<Name> {
        Ok(Name { text: self.limited_text()?.into(), span: self.span })
    }

    pub fn term(&self) -> Result<Term> {
        let text = match self.rule {
            Rule::name => return self.name().map(Term::Variable),
            Rule::string => self.string()?,
            _ => self.limited_text()?.into(),
        };
        Ok(Term::Constant { text, span: self.span })
    }

    fn string(&self) -> Result<String> {
        let mut text: String = serde_json::from_str(self.limited_text()?).map_err(|_| {
            Diagnostic::error("this string has a bad escape or a control character")
                .label(self.span, "")
                .hint(r#"strings use JSON's escapes: `\\` for a backslash, `\"`, `\t`, `\u00e9`"#)
        })?;
        if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            text.make_ascii_lowercase();
        }
        Ok(text)
    }

    pub fn comparison(&self) -> Comparison {
        match self.text() {
            "<" => Comparison::Less,
            "<=" => Comparison::LessOrEqual,
            "=" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            ">=" => Comparison::GreaterOrEqual,
            _ => Comparison::Greater,
        }
    }

    pub fn bound(self) -> Result<Bound> {
        let mut parts = self.inner();
        parts.eat(Rule::left_bracket);
        let (operator, number) = (parts.required(), parts.required());
        let length = number.text().parse().map_err(|_| {
            Diagnostic::error(format!("a time bound is a whole number from 0 to {}", u64::MAX))
                .label(number.span, "")
                .hint("write it in digits, in the unit of the trace's times")
        })?;
        match operator.comparison() {
            Comparison::LessOrEqual => Ok(Bound::AtMost(length)),
            Comparison::Greater => Ok(Bound::MoreThan(length)),
            _ => Err(Diagnostic::error(format!("a time bound cannot use `{}`", operator.text()))
                .label(operator.span, "")
                .hint("write `[<=d]` for at most d ago, or `[>d]` for more than d ago")),
        }
    }
}
