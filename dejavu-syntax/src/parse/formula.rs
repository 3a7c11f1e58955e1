//! Builds a formula's tree from its flat run of tokens: precedence, brackets and depth.

use super::grammar::{Result, Rule};
use super::tokens::{Token, Tokens};
use crate::Diagnostic;
use crate::ast::{Bound, Domain, Formula, FormulaKind, Quantifier, Span};
use crate::limits::{MAX_DEPTH, too_deep};

/// Reads the formula of a property, macro or rule.
pub fn read(tokens: &mut Tokens<'_>) -> Result<Formula> {
    let formula = Builder { tokens, depth: 0 }.formula()?;
    if let Some(token) = tokens.eat(Rule::right_paren) {
        return Err(Diagnostic::error("this `)` closes nothing")
            .label(token.span, "")
            .hint("remove it, or add the `(` that it should close"));
    }
    if let Some(token) = tokens.eat(Rule::comma) {
        return Err(stray_comma(token.span));
    }
    within_depth(&formula, MAX_DEPTH)?;
    Ok(formula)
}

struct Builder<'t, 'a> {
    tokens: &'t mut Tokens<'a>,
    depth: usize,
}

impl Builder<'_, '_> {
    fn formula(&mut self) -> Result<Formula> {
        let first = self.disjunction()?;
        if self.at_arrow() { self.arrows(first) } else { Ok(first) }
    }

    fn at_arrow(&self) -> bool {
        matches!(self.tokens.peek(), Some(Rule::implies | Rule::iff))
    }

    fn arrows(&mut self, mut left: Formula) -> Result<Formula> {
        let mut links = 0;
        while self.at_arrow() {
            let arrow = self.tokens.required();
            let right = self.deeper(Self::disjunction)?;
            let both_iff = arrow.rule == Rule::iff && matches!(left.kind, FormulaKind::Iff(..));
            if links > 0 && !both_iff {
                return Err(ambiguous_chain(&left, arrow.text(), arrow.span, &right));
            }
            links += 1;
            if links > MAX_DEPTH {
                return Err(too_deep(arrow.span));
            }
            let join =
                if arrow.rule == Rule::iff { FormulaKind::Iff } else { FormulaKind::Implies };
            left = binary(left, right, join);
        }
        // A chain deepens the tree without recursion here, so `depth` does not see it.
        if links > 1 {
            within_depth(&left, MAX_DEPTH)?;
        }
        Ok(left)
    }

    fn deeper(&mut self, read: fn(&mut Self) -> Result<Formula>) -> Result<Formula> {
        self.depth += 1;
        let formula = read(self);
        self.depth -= 1;
        formula
    }

    fn disjunction(&mut self) -> Result<Formula> {
        self.chain(Rule::or, FormulaKind::Or, Self::conjunction)
    }

    fn conjunction(&mut self) -> Result<Formula> {
        self.chain(Rule::and, FormulaKind::And, Self::since)
    }

    fn chain(
        &mut self,
        operator: Rule,
        join: fn(Vec<Formula>) -> FormulaKind,
        operand: fn(&mut Self) -> Result<Formula>,
    ) -> Result<Formula> {
        let mut operands = Vec::new();
        while operands.is_empty() || self.tokens.eat(operator).is_some() {
            operands.push(operand(self)?);
        }
        Ok(match &operands[..] {
            [first, .., last] => Formula { span: first.span.to(last.span), kind: join(operands) },
            _ => operands.remove(0),
        })
    }

    fn at_since(&self) -> bool {
        matches!(self.tokens.peek(), Some(Rule::since | Rule::strictly_since))
    }

    fn since(&mut self) -> Result<Formula> {
        let left = self.unary()?;
        if self.at_since() { self.rest_of_since(left) } else { Ok(left) }
    }

    fn rest_of_since(&mut self, left: Formula) -> Result<Formula> {
        let (operator, bound) = (self.tokens.required(), self.bound()?);
        let formula = since(left, &operator, bound, self.deeper(Self::unary)?)?;
        if self.at_since() { Err(self.second_since(&formula)?) } else { Ok(formula) }
    }

    fn second_since(&mut self, left: &Formula) -> Result<Diagnostic> {
        let (operator, bound) = (self.tokens.required(), self.bound()?);
        let text = operator.text().to_owned() + &bound.map(|b| b.to_string()).unwrap_or_default();
        Ok(ambiguous_chain(left, &text, operator.span, &self.deeper(Self::unary)?))
    }

    fn bound(&mut self) -> Result<Option<Bound>> {
        self.tokens.eat(Rule::bound).map(Token::bound).transpose()
    }

    fn unary(&mut self) -> Result<Formula> {
        let token = self.tokens.required();
        if self.depth >= MAX_DEPTH {
            return Err(too_deep(token.span));
        }
        self.depth += 1;
        let formula = match token.rule {
            Rule::truth | Rule::call | Rule::compare => atom(token),
            Rule::left_paren => self.group(token.span),
            Rule::interval => self.interval(token.span),
            Rule::quantifier => self.quantified(&token),
            _ => self.prefixed(&token),
        };
        self.depth -= 1;
        formula
    }

    fn prefixed(&mut self, operator: &Token<'_>) -> Result<Formula> {
        let bound = self.bound()?;
        let body = Box::new(self.unary()?);
        let span = operator.span.to(body.span);
        let kind = match operator.rule {
            Rule::not => FormulaKind::Not(body),
            Rule::previous => FormulaKind::Previous(body),
            Rule::once => FormulaKind::Once(bound, body),
            _ => FormulaKind::Historically(bound, body),
        };
        Ok(Formula { kind, span })
    }

    fn quantified(&mut self, keyword: &Token<'_>) -> Result<Formula> {
        let (quantifier, domain) = match keyword.text() {
            "Exists" => (Quantifier::Exists, Domain::All),
            "Forall" => (Quantifier::Forall, Domain::All),
            "exists" => (Quantifier::Exists, Domain::Seen),
            _ => (Quantifier::Forall, Domain::Seen),
        };
        let variable = self.tokens.required().name()?;
        self.tokens.eat(Rule::dot);
        let body = Box::new(self.formula()?);
        let span = keyword.span.to(body.span);
        Ok(Formula { kind: FormulaKind::Quantified { quantifier, domain, variable, body }, span })
    }

    fn group(&mut self, open: Span) -> Result<Formula> {
        let inner = self.formula()?;
        Ok(Formula { span: self.close(open, inner.span)?, kind: inner.kind })
    }

    fn interval(&mut self, open: Span) -> Result<Formula> {
        let start = Box::new(self.formula()?);
        if self.tokens.eat(Rule::comma).is_none() {
            return Err(Diagnostic::error("this interval has no second part")
                .label(open.to(start.span), "expected `,` after this")
                .hint("`[p, q)` means that `p` has happened, and `q` has not since"));
        }
        let end = Box::new(self.formula()?);
        let span = self.close(open, end.span)?;
        Ok(Formula { kind: FormulaKind::Interval { start, end }, span })
    }

    /// Takes the `)` for `open`, and returns the span of both.
    fn close(&mut self, open: Span, content: Span) -> Result<Span> {
        match self.tokens.next() {
            Some(token) if token.rule == Rule::right_paren => Ok(open.to(token.span)),
            Some(token) if token.rule == Rule::comma => {
                Err(stray_comma(token.span).label(open, "this bracket is still open"))
            }
            _ => Err(Diagnostic::error("this bracket is never closed")
                .label(open, "")
                .label(Span { start: content.end, end: content.end }, "the formula ends here")
                .hint("add the missing `)`")),
        }
    }
}

fn atom(token: Token<'_>) -> Result<Formula> {
    let (rule, span) = (token.rule, token.span);
    if rule == Rule::truth {
        return Ok(Formula { kind: FormulaKind::Constant(token.text() == "true"), span });
    }
    let mut parts = token.inner();
    let first = parts.required();
    if rule == Rule::compare {
        let (operator, right) = (parts.required().comparison(), parts.required().term()?);
        return Ok(Formula {
            kind: FormulaKind::Compare { left: first.term()?, operator, right },
            span,
        });
    }
    // The span of a call without arguments would take in the space after its name.
    let (mut span, mut arguments) = (first.span, Vec::new());
    for part in parts {
        span = span.to(part.span);
        if matches!(part.rule, Rule::name | Rule::number | Rule::string) {
            arguments.push(part.term()?);
        }
    }
    Ok(Formula { kind: FormulaKind::Call { callee: first.name()?, arguments }, span })
}

fn binary(
    left: Formula,
    right: Formula,
    join: impl FnOnce(Box<Formula>, Box<Formula>) -> FormulaKind,
) -> Formula {
    Formula { span: left.span.to(right.span), kind: join(left.into(), right.into()) }
}

fn since(
    left: Formula,
    operator: &Token<'_>,
    bound: Option<Bound>,
    right: Formula,
) -> Result<Formula> {
    match (operator.rule, bound) {
        (Rule::since, _) => {
            Ok(binary(left, right, |left, right| FormulaKind::Since { left, bound, right }))
        }
        (_, Some(Bound::AtMost(within))) => Ok(binary(left, right, |left, right| {
            FormulaKind::StrictlySince { left, within, right }
        })),
        _ => Err(Diagnostic::error("`Z` takes only a bound of the form `[<=d]`")
            .label(operator.span, "")
            .hint("write `S[>d]`, which already looks only at earlier events")),
    }
}

fn within_depth(formula: &Formula, levels: usize) -> Result<()> {
    let Some(below) = levels.checked_sub(1) else { return Err(too_deep(formula.span)) };
    formula.operands().into_iter().try_for_each(|operand| within_depth(operand, below))
}

fn stray_comma(span: Span) -> Diagnostic {
    Diagnostic::error("this `,` belongs to no interval")
        .label(span, "")
        .hint("an interval is `[p, q)`, a rule is `name := formula`, and \"and\" is `&`")
}

/// `left` has two operands, of which the second could also go with `operator`.
fn ambiguous_chain(left: &Formula, operator: &str, at: Span, right: &Formula) -> Diagnostic {
    let is_atom = |formula: &Formula| formula.operands().is_empty();
    let short = |formula: &Formula, otherwise: &str| {
        if is_atom(formula) { formula.to_string() } else { otherwise.into() }
    };
    let (operands, first) = (left.operands(), left.operator());
    let (a, b, c) = (short(operands[0], "…"), short(operands[1], "…"), short(right, "…"));
    Diagnostic::error(format!("`{operator}` after `{first}` needs parentheses"))
        .label(at, "this can be grouped in two ways")
        .hint(format!(
            "write `({a} {first} {b}) {operator} {c}` or `{a} {first} ({b} {operator} {c})`"
        ))
}
