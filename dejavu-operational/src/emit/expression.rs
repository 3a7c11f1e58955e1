//! Expressions, with the parentheses that Rust needs and no others.

use super::clause::Scope;
use super::names::rust_type;
use crate::ast::{Arithmetic, Comparison, Logic};
use crate::program::{Computation, Constant, Expr, LocalId, Op, Type, VariableId};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

/// How tightly a Rust expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    If,
    Or,
    And,
    Compare,
    /// `as` is here too, since `<` after a type would start its arguments.
    Xor,
    Unary,
    Atom,
}

/// A Rust expression.
pub struct Code {
    tokens: TokenStream,
    level: Level,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A number or a `bool`.
    Copy,
    /// A `&str` that outlives the statement.
    Str,
    Text,
}

impl Code {
    fn new(level: Level, tokens: TokenStream) -> Self {
        Self { tokens, level, form: Form::Copy }
    }

    fn atom(form: Form, tokens: TokenStream) -> Self {
        Self { tokens, level: Level::Atom, form }
    }

    /// With text as a `&str`.
    pub fn borrowed(self) -> TokenStream {
        self.operand(Level::If)
    }

    /// With text as a `Text`.
    pub fn owned(self) -> TokenStream {
        let tokens = self.tokens;
        if self.form == Form::Str { quote!(op::Text::from(#tokens)) } else { tokens }
    }

    /// Like [`Code::borrowed`], binding at least as tightly as `level`.
    fn operand(self, level: Level) -> TokenStream {
        let (tokens, is_text) = (self.tokens, self.form == Form::Text);
        let needed = if is_text { Level::Unary } else { level };
        let tokens = if self.level < needed { quote!((#tokens)) } else { tokens };
        if is_text { quote!(&*#tokens) } else { tokens }
    }
}

pub fn constant(constant: &Constant) -> Code {
    let literal = match constant {
        Constant::Str(text) => return Code::atom(Form::Str, text.as_str().to_token_stream()),
        Constant::Bool(truth) => return Code::atom(Form::Copy, quote!(#truth)),
        // Where nothing else gives it a type, Rust takes an integer for an `i32`.
        Constant::Int(value) => format!("{value}_i64"),
        Constant::Float(value) => format!("{value:?}_f32"),
        Constant::Double(value) => format!("{value:?}"),
    };
    Code::new(Level::Unary, literal.parse().expect("a finite number is a Rust literal"))
}

impl Scope<'_> {
    pub(super) fn computation(&mut self, computation: &Computation) -> Code {
        self.line = computation.line;
        self.expression(&computation.expr)
    }

    pub(super) fn local_code(&mut self, id: LocalId) -> Code {
        let form = if self.clause.locals[id].ty == Type::Str { Form::Str } else { Form::Copy };
        Code::atom(form, self.local(id).into_token_stream())
    }

    fn expression(&mut self, expr: &Expr) -> Code {
        match (&expr.op, &expr.operands[..]) {
            (Op::Constant(value), _) => constant(value),
            (Op::Local(id), _) => self.local_code(*id),
            (Op::Variable(id), _) => {
                let field = &self.fields[*id];
                match expr.ty {
                    Type::Str => Code::atom(Form::Str, quote!(self.#field.as_str())),
                    _ => Code::atom(Form::Copy, quote!(self.#field)),
                }
            }
            (Op::Entry(id, writes), [key]) => self.entry(expr.ty, *id, writes, key),
            (Op::Convert, [value]) => self.conversion(value, expr.ty),
            (Op::If, [condition, then, otherwise]) => self.choice(condition, then, otherwise),
            (Op::Not, [operand]) => self.not(operand),
            (Op::Logic(logic), [left, right]) => self.logic(*logic, left, right),
            (Op::Compare(comparison), [left, right]) => self.comparison(*comparison, left, right),
            (Op::BitXor, [left, right]) => {
                let [left, right] = [left, right].map(|it| self.operand(it, Level::Unary));
                Code::new(Level::Xor, quote!(#left ^ #right))
            }
            _ => self.call(expr),
        }
    }

    fn operand(&mut self, expr: &Expr, level: Level) -> TokenStream {
        self.expression(expr).operand(level)
    }

    /// The operations that the runtime has a function for.
    fn call(&mut self, expr: &Expr) -> Code {
        let all: Vec<_> = expr.operands.iter().map(|it| self.operand(it, Level::If)).collect();
        let mut call = match (&expr.op, &all[..]) {
            (Op::Key, parts) => quote!(op::key(&[#(#parts),*])),
            (Op::In, [value, list @ ..]) => quote!(op::is_in(#value, &[#(#list),*])),
            (Op::Substring, [text, start]) => quote!(op::substring(#text, #start, None)),
            (Op::Substring, [text, start, end]) => quote!(op::substring(#text, #start, Some(#end))),
            (Op::LastEval(property), _) => {
                self.uses_next = true;
                quote!(op::last_eval(next, #property))
            }
            (op, _) => {
                let function = function(op);
                quote!(op::#function(#(#all),*))
            }
        };
        if expr.op.can_fail() {
            self.uses_at = true;
            let line = Literal::usize_unsuffixed(self.line);
            call.extend(quote!(.at(#line)?));
        }
        Code::atom(if expr.ty == Type::Str { Form::Text } else { Form::Copy }, call)
    }

    fn entry(
        &mut self,
        ty: Type,
        id: VariableId,
        writes: &[(LocalId, LocalId)],
        key: &Expr,
    ) -> Code {
        let (field, key) = (&self.fields[id], self.operand(key, Level::If));
        match (writes, ty) {
            ([], Type::Str) => Code::atom(Form::Str, quote!(self.#field.get(#key).as_str())),
            ([], _) => Code::new(Level::Unary, quote!(*self.#field.get(#key))),
            _ => {
                let writes = writes.iter().map(|&(key, value)| {
                    let (key, value) = (self.local(key), self.local_code(value).owned());
                    quote!((#key, #value))
                });
                let form = if ty == Type::Str { Form::Text } else { Form::Copy };
                Code::atom(form, quote!(self.#field.get_after(&[#(#writes),*], #key)))
            }
        }
    }

    fn conversion(&mut self, value: &Expr, to: Type) -> Code {
        let is_cast = value.ty == Type::Int && to != Type::Str;
        let code = self.operand(value, if is_cast { Level::Unary } else { Level::If });
        let target = rust_type(to);
        match (value.ty, to) {
            (Type::Bool, _) => Code::atom(Form::Str, quote!(op::truth(#code))),
            (_, Type::Str) => Code::atom(Form::Text, quote!(op::show(#code))),
            _ if is_cast => Code::new(Level::Xor, quote!(#code as #target)),
            _ => Code::atom(Form::Copy, quote!(#target::from(#code))),
        }
    }

    fn choice(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Code {
        let condition = self.operand(condition, Level::If);
        let branches = [then, otherwise].map(|branch| self.expression(branch));
        let form = if branches[0].form == branches[1].form { branches[0].form } else { Form::Text };
        let [then, otherwise] =
            branches.map(|it| if form == Form::Text { it.owned() } else { it.tokens });
        Code { tokens: quote!(if #condition { #then } else { #otherwise }), level: Level::If, form }
    }

    fn not(&mut self, operand: &Expr) -> Code {
        let operand = self.operand(operand, Level::Unary);
        Code::new(Level::Unary, quote!(!#operand))
    }

    fn logic(&mut self, logic: Logic, left: &Expr, right: &Expr) -> Code {
        let (level, symbol, left) = match logic {
            Logic::Xor => return self.comparison(Comparison::Unequal, left, right),
            Logic::Iff => return self.comparison(Comparison::Equal, left, right),
            Logic::And => (Level::And, quote!(&&), self.operand(left, Level::And)),
            Logic::Or => (Level::Or, quote!(||), self.operand(left, Level::Or)),
            Logic::Implies => (Level::Or, quote!(||), self.not(left).tokens),
        };
        let right = self.operand(right, level);
        Code::new(level, quote!(#left #symbol #right))
    }

    fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> Code {
        let symbol = match comparison {
            Comparison::Equal => quote!(==),
            Comparison::Unequal => quote!(!=),
            Comparison::Less => quote!(<),
            Comparison::AtMost => quote!(<=),
            Comparison::Greater => quote!(>),
            Comparison::AtLeast => quote!(>=),
        };
        let [left, right] = [left, right].map(|it| self.operand(it, Level::Unary));
        Code::new(Level::Compare, quote!(#left #symbol #right))
    }
}

fn function(op: &Op) -> TokenStream {
    match op {
        Op::Arithmetic(Arithmetic::Add) => quote!(add),
        Op::Arithmetic(Arithmetic::Subtract) => quote!(subtract),
        Op::Arithmetic(Arithmetic::Multiply) => quote!(multiply),
        Op::Arithmetic(Arithmetic::Divide) => quote!(divide),
        Op::Arithmetic(Arithmetic::Remainder) => quote!(remainder),
        Op::Negate => quote!(negate),
        Op::Abs => quote!(abs),
        Op::Power => quote!(power),
        Op::Concat => quote!(concat),
        Op::Length => quote!(length),
        Op::IndexOf => quote!(index_of),
        _ => unreachable!("{op:?} is not written as a plain call"),
    }
}
