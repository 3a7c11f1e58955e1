//! The monitor's methods: one for each event, and those that they share.

use super::docs;
use super::items::{Items, number, refresh_function, string};
use super::scope::{Name, Scope, parameters};
use super::shared::{Method, Piece};
use crate::names::event_methods;
use dejavu_planner::plan::{Derivation, Event, Operand};
use dejavu_planner::{Plan, UniqueNames};
use dejavu_runtime::{EventSignature, Type};
use itertools::Itertools;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub(super) struct Methods<'a> {
    plan: &'a Plan,
    events: Vec<Ident>,
    tasks: Vec<Ident>,
    has_codes: bool,
}

impl<'a> Methods<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let mut names = UniqueNames::besides(&["idle"]);
        let events =
            event_methods(&plan.signature).iter().map(|name| format_ident!("{name}")).collect();
        let mut claim = |name| format_ident!("{}", names.claim(&format!("idle_{name}")));
        let tasks = plan
            .idle_tasks
            .iter()
            .map(|task| claim(&plan.signature.properties[task.properties[0]]));
        Self { plan, events, tasks: tasks.collect(), has_codes: plan.has_sets() }
    }

    pub(super) fn all(&self, items: &mut Items) -> TokenStream {
        let parts = [
            self.public(items),
            self.finish(),
            self.tasks(items),
            self.views(items),
            shared(items),
        ];
        parts.into_iter().collect()
    }

    fn public(&self, items: &mut Items) -> TokenStream {
        let events: TokenStream =
            (self.events.iter().zip(&self.plan.signature.events).zip(&self.plan.events))
                .map(|((method, signature), event)| {
                    let call = format!("{}({})", signature.name, signature.parameters.join(", "));
                    let doc = docs::line(&format!(
                        "The event {}.",
                        docs::code(call.trim_end_matches("()"))
                    ));
                    self.event(items, &doc, method, (signature, event))
                })
                .collect();
        let doc = docs::line("An event that the spec does not mention, which is still a step.");
        let nameless = EventSignature::new("", &[]);
        let other = self.event(
            items,
            &doc,
            &format_ident!("on_other_event"),
            (&nameless, &Event::default()),
        );
        let by_name = self.by_name();
        quote!(#events #other #by_name)
    }

    fn time_parameter(&self) -> Option<TokenStream> {
        self.plan.is_timed().then(|| quote!(time: impl Into<Time>))
    }

    fn event(
        &self,
        items: &mut Items,
        doc: &TokenStream,
        method: &Ident,
        (signature, event): (&EventSignature, &Event),
    ) -> TokenStream {
        let mut scope = Scope::new(items, &signature.parameters);
        for cell in &event.cells {
            let name = scope.name(&scope.word(cell));
            scope.cells.insert(cell.clone(), name);
        }
        let numbers: TokenStream = (event.numbers.iter())
            .map(|(position, when)| {
                let (name, parameter) =
                    (string(&signature.name), string(&signature.parameters[*position]));
                let value = scope.operand(&Operand::Argument(*position, Type::Number));
                scope.guarded(when, quote!(EventError::unless_number(#name, #parameter, #value)?;))
            })
            .collect();
        let begin = if self.plan.is_timed() {
            quote!(self.context.begin_at(time.into())?;)
        } else {
            quote!(self.context.begin();)
        };
        let (ops, idle) = (scope.ops(&event.ops), self.idle_calls(&event.concerns));
        let (mut parsed, mut steps) = (TokenStream::new(), TokenStream::new());
        for (cell, Name { ident, .. }) in
            std::mem::take(&mut scope.cells).iter().filter(|it| it.1.is_used)
        {
            let step = quote!(self.context.clock.steps());
            let (before, value) = match *cell {
                Operand::Argument(position, _) => {
                    let value = scope.operand(&Operand::Argument(position, Type::Text));
                    (&mut parsed, quote!(Cell::number(#value)))
                }
                Operand::Step(Type::Step) => (&mut steps, quote!(Cell::step(#step))),
                // In decimal it is a plain number, and so a cell of either type.
                _ => (&mut steps, quote!(Value::from(#step))),
            };
            before.extend(quote!(let #ident = &*#value;));
        }
        let finish =
            if self.has_codes { quote!(self.finish()) } else { quote!(self.context.verdict()) };
        let values = scope.arguments.iter().map(|Name { ident, is_used }| match is_used {
            true => quote!(let #ident = &*#ident.into();),
            false => quote!(let _ = #ident;),
        });
        let parameters =
            scope.arguments.iter().map(|Name { ident, .. }| quote!(#ident: impl Into<Value<'a>>));
        let parameters = parameters.chain(self.time_parameter());
        let lifetime = (!scope.arguments.is_empty()).then(|| quote!(<'a>));
        quote! {
            #doc
            pub fn #method #lifetime(&mut self, #(#parameters),*) -> Verdict<'_> {
                #(#values)* #parsed #numbers #begin #steps #ops #idle #finish
            }
        }
    }

    fn idle_calls(&self, concerned: &[usize]) -> TokenStream {
        if self.plan.has_agenda {
            let concerned = concerned.iter().copied().map(number);
            return quote!(self.idle(&[#(#concerned),*]););
        }
        let tasks = self.tasks.iter().enumerate().filter(|(index, _)| !concerned.contains(index));
        tasks.map(|(_, task)| quote!(self.#task();)).collect()
    }

    fn by_name(&self) -> TokenStream {
        let parameter = self.time_parameter();
        let time = if self.plan.is_timed() { quote!(time.into()) } else { quote!(Time::ZERO) };
        let names = self.plan.signature.events.iter().map(|event| string(&event.name));
        let indexes = (0..self.events.len()).map(number);
        quote! {
            /// Any event, by its name and the text of its values.
            pub fn on(&mut self, name: &str, values: &[&str], #parameter) -> Verdict<'_> {
                let event = match name {
                    #(#names => Some(#indexes),)*
                    _ => None,
                };
                dejavu_runtime::Monitor::step(self, event, values, #time)
            }
        }
    }

    fn finish(&self) -> TokenStream {
        let finish = self.has_codes.then(|| {
            quote! {
                /// Now and then, forgets the values that no set needs.
                fn finish(&mut self) -> Verdict<'_> {
                    if self.context.codes.is_crowded() {
                        dejavu_runtime::Monitor::sweep(self);
                    }
                    self.context.verdict()
                }
            }
        });
        finish.unwrap_or_default()
    }

    fn tasks(&self, items: &mut Items) -> TokenStream {
        let functions = self.tasks.iter().zip(&self.plan.idle_tasks).map(|(name, task)| {
            let mut properties = task
                .properties
                .iter()
                .map(|&index| docs::code(&self.plan.signature.properties[index]));
            let doc = docs::line(&format!(
                "A step whose event does not concern {}.",
                properties.join(", ")
            ));
            let ops = Scope::without_parameters(items).ops(&task.ops);
            quote!(#doc fn #name(&mut self) { #ops })
        });
        let (names, indexes) = (&self.tasks, (0..self.tasks.len()).map(number));
        let count = number(names.len());
        let all = self.plan.has_agenda.then(|| {
            quote! {
                /// A step for the properties that the event does not concern, if they have work.
                #[inline(never)]
                fn idle(&mut self, concerned: &[usize]) {
                    for task in self.context.agenda.due(#count, concerned, &self.context.clock) {
                        match task {
                            #(#indexes => self.#names(),)*
                            _ => {}
                        }
                    }
                }
            }
        });
        quote!(#all #(#functions)*)
    }

    fn views(&self, items: &mut Items) -> TokenStream {
        let views = self.plan.relations.iter().filter_map(|(&id, relation)| {
            let Some(Derivation::View { dirty, test }) = &relation.derivation else {
                return None;
            };
            let name = refresh_function(relation);
            let body = Scope::without_parameters(items).refresh(id, dirty, test);
            let doc = docs::line(&format!(
                "Revisits the rows of `{}` whose sources have changed.",
                relation.name
            ));
            Some(quote! {
                #doc
                fn #name(&mut self) { #body }
            })
        });
        views.collect()
    }

    /// The method that drivers call.
    pub(super) fn step(&self) -> TokenStream {
        let time = self.plan.is_timed().then(|| quote!(time));
        let parameter = time.clone().unwrap_or(quote!(_));
        let arms = self.events.iter().zip(&self.plan.signature.events).enumerate().map(
            |(index, (method, event))| {
                let (names, _) = parameters(&event.parameters);
                let index = number(index);
                quote!((Some(#index), &[#(#names),*]) => self.#method(#(#names,)* #time),)
            },
        );
        quote! {
            fn step(&mut self, event: Option<usize>, values: &[&str], #parameter: Time) -> Verdict<'_> {
                match (event, values) {
                    #(#arms)*
                    _ => match event.and_then(|event| EVENTS.get(event)) {
                        Some((name, parameters)) => Err(EventError::arity(name, parameters.len(), values)),
                        None => self.on_other_event(#time),
                    },
                }
            }
        }
    }
}

/// The methods for the pieces that repeat.
fn shared(items: &mut Items) -> TokenStream {
    let pieces = items.shared.decided();
    let methods = pieces.into_iter().map(|(piece, Method { name, doc, parameters, owner })| {
        let mut scope = Scope::new(items, &parameters);
        let names = scope.arguments.iter().map(|it| it.ident.clone()).collect_vec();
        let (method, documentation) = (format_ident!("{name}"), docs::line(&doc));
        match piece {
            Piece::Condition(condition) => {
                scope.owner = owner;
                let body = scope.condition_in_full(&condition);
                quote!(#documentation fn #method(&self, #(#names: &str),*) -> bool { #body })
            }
            Piece::Ops(ops) => {
                let body = scope.ops_in_full(&ops);
                quote!(#documentation fn #method(&mut self, #(#names: &str),*) { #body })
            }
        }
    });
    methods.collect()
}
