//! The monitor's methods: one for each event, and those that they share.

use super::scope::{Name, Scope, number, string};
use super::{docs, refresh_function};
use crate::names::{UniqueNames, event_methods};
use crate::plan::{Derivation, Event, Operand, Plan};
use dejavu_runtime::EventSignature;
use itertools::Itertools;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

const NO_PARAMETERS: &[&str] = &[];

pub(super) struct Methods<'a> {
    plan: &'a Plan,
    events: Vec<Ident>,
    idlers: Vec<Ident>,
    has_codes: bool,
}

impl<'a> Methods<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let mut names = UniqueNames::besides(&["idle"]);
        let events =
            event_methods(&plan.signature).iter().map(|name| format_ident!("{name}")).collect();
        let mut claim = |name| format_ident!("{}", names.claim(&format!("idle_{name}")));
        let idlers =
            plan.idlers.iter().map(|idler| claim(&plan.signature.properties[idler.properties[0]]));
        Self { plan, events, idlers: idlers.collect(), has_codes: plan.has_codes() }
    }

    pub(super) fn public(&self) -> TokenStream {
        let events = (self.events.iter().zip(&self.plan.signature.events).zip(&self.plan.events))
            .map(|((method, signature), event)| {
                let call = format!("{}({})", signature.name, signature.parameters.join(", "));
                let doc =
                    docs::line(&format!("The event {}.", docs::code(call.trim_end_matches("()"))));
                self.event(&doc, method, signature, event)
            });
        let doc = docs::line("An event that the spec does not mention, which is still a step.");
        let nameless = EventSignature::new("", &[]);
        let other =
            self.event(&doc, &format_ident!("on_other_event"), &nameless, &Event::default());
        let by_name = self.by_name();
        quote!(#(#events)* #other #by_name)
    }

    fn time_parameter(&self) -> Option<TokenStream> {
        self.plan.is_timed().then(|| quote!(time: impl Into<Time>))
    }

    fn event(
        &self,
        doc: &TokenStream,
        method: &Ident,
        signature: &EventSignature,
        event: &Event,
    ) -> TokenStream {
        let mut scope = Scope::new(self.plan, &signature.parameters);
        let numbers: TokenStream = (event.numbers.iter())
            .map(|(position, when)| {
                let (name, parameter) =
                    (string(&signature.name), string(&signature.parameters[*position]));
                let value = scope.operand(&Operand::Argument(*position));
                scope.guarded(when, quote!(EventError::unless_number(#name, #parameter, #value)?;))
            })
            .collect();
        let begin = if self.plan.is_timed() {
            quote!(self.context.begin_at(time.into())?;)
        } else {
            quote!(self.context.begin();)
        };
        let (ops, idle) = (scope.ops(&event.ops), self.idle_calls(&event.concerns));
        let step = scope
            .step
            .is_used
            .then(|| quote!(let step = &*Value::from(self.context.clock.steps());));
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
                #(#values)* #numbers #begin #step #ops #idle #finish
            }
        }
    }

    fn idle_calls(&self, concerned: &[usize]) -> TokenStream {
        if self.plan.has_agenda {
            let concerned = concerned.iter().copied().map(number);
            return quote!(self.idle(&[#(#concerned),*]););
        }
        let idlers = self.idlers.iter().enumerate().filter(|(index, _)| !concerned.contains(index));
        idlers.map(|(_, idler)| quote!(self.#idler();)).collect()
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

    pub(super) fn private(&self) -> TokenStream {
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
        let (idlers, views) = (self.idlers(), self.views());
        quote!(#finish #idlers #views)
    }

    fn idlers(&self) -> TokenStream {
        let functions = self.idlers.iter().zip(&self.plan.idlers).map(|(name, idler)| {
            let mut properties = idler
                .properties
                .iter()
                .map(|&index| docs::code(&self.plan.signature.properties[index]));
            let doc = docs::line(&format!(
                "A step whose event does not concern {}.",
                properties.join(", ")
            ));
            let ops = Scope::new(self.plan, NO_PARAMETERS).ops(&idler.ops);
            quote!(#doc fn #name(&mut self) { #ops })
        });
        let (names, indexes) = (&self.idlers, (0..self.idlers.len()).map(number));
        let count = number(names.len());
        let all = self.plan.has_agenda.then(|| {
            quote! {
                /// A step for the properties that the event does not concern, if they have work.
                #[inline(never)]
                fn idle(&mut self, concerned: &[usize]) {
                    for idler in self.context.agenda.due(#count, concerned, &self.context.clock) {
                        match idler {
                            #(#indexes => self.#names(),)*
                            _ => {}
                        }
                    }
                }
            }
        });
        quote!(#all #(#functions)*)
    }

    fn views(&self) -> TokenStream {
        let views = self.plan.relations.iter().filter_map(|(&id, relation)| {
            let Some(Derivation::View { suspects, test }) = &relation.derivation else {
                return None;
            };
            let name = refresh_function(relation);
            let body = Scope::new(self.plan, NO_PARAMETERS).refresh(id, suspects, test);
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
                let names: Vec<_> = Scope::new(self.plan, &event.parameters)
                    .arguments
                    .into_iter()
                    .map(|name| name.ident)
                    .collect();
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
