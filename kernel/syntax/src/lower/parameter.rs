//! Parameters, with their defaults and patterns.

use oxc_ast::ast as js;
use oxc_ast_visit::Visit;

use super::naming::Naming;
use super::pattern::Pattern;
use super::scope::Alias;
use super::{At, BindingId, BindingKind, Lowerer};
use crate::ast::*;

#[derive(Default)]
pub struct Parameters<'a> {
    pub list: Option<&'a js::FormalParameters<'a>>,
    pub names: Vec<Text>,
    pub length: u32,
    /// There are no defaults, patterns or rest.
    pub are_simple: bool,
    pub bound_names: Vec<&'a js::BindingIdentifier<'a>>,
    set_up: Vec<Parameter>,
}

enum Parameter {
    /// Its code waits until it is known whether it can stay in the caller's slot.
    Named {
        id: BindingId,
        index: u32,
        default: Option<Expr>,
        at: At,
    },
    Pattern(Stmt),
}

/// Whether there is a default value or a computed key among the parameters.
pub fn has_expressions(list: &js::FormalParameters) -> bool {
    struct Search(bool);
    impl<'a> Visit<'a> for Search {
        fn visit_expression(&mut self, _: &js::Expression<'a>) {
            self.0 = true;
        }
    }
    let mut search = Search(false);
    search.visit_formal_parameters(list);
    search.0
}

impl<'a> Lowerer<'a> {
    pub fn parameters(&mut self, list: Option<&'a js::FormalParameters<'a>>) -> Parameters<'a> {
        let Some(list) = list else { return Parameters { are_simple: true, ..Parameters::default() } };
        let is_simple =
            |it: &js::FormalParameter| it.initializer.is_none() && it.pattern.is_binding_identifier();
        let mut parameters = Parameters {
            list: Some(list),
            length: list.items.iter().take_while(|parameter| parameter.initializer.is_none()).count() as u32,
            are_simple: list.rest.is_none() && list.items.iter().all(is_simple),
            bound_names: list.iter_bindings().flat_map(|pattern| pattern.get_binding_identifiers()).collect(),
            ..Parameters::default()
        };
        let declared: Vec<BindingId> = parameters
            .bound_names
            .iter()
            .map(|name| self.declare(name.name.as_str(), BindingKind::Let))
            .collect();
        declared.iter().for_each(|&id| self.binding(id).is_parameter = true);
        for (index, parameter) in (0..).zip(&list.items) {
            let (at, default) = (At::of(parameter), parameter.initializer.as_deref());
            let Some(name) = parameter.pattern.get_binding_identifier().map(|name| name.name.as_str()) else {
                let argument = self.hidden(".argument");
                self.binding(argument).alias = Some(Alias::Parameter(index));
                parameters.names.push(self.text(".argument"));
                let pattern = Pattern::of_binding(&parameter.pattern, true).with_default(default);
                parameters.set_up.push(Parameter::Pattern(self.bind(&pattern, at.read(argument))));
                continue;
            };
            // Only a simple list can repeat a name; the last wins.
            let id = if parameters.are_simple { Some(declared[index as usize]) } else { self.lookup(name) };
            let id = id.expect("declared above");
            let default = default.map(|default| self.named_expression(default, Naming::plain(name)));
            self.binding(id).is_initialized = true;
            parameters.names.push(self.text(name));
            parameters.set_up.push(Parameter::Named { id, index, default, at });
        }
        if let Some(rest) = &list.rest {
            let at = At::of(&**rest);
            let array = at.intrinsic(Intrinsic::RestArguments, [at.number(list.items.len() as u32)]);
            let pattern = Pattern::of_binding(&rest.rest.argument, true);
            parameters.set_up.push(Parameter::Pattern(self.bind(&pattern, array)));
        }
        let all_arguments = match &list.rest {
            _ if !list.items.is_empty() => None,
            Some(rest) => rest.rest.argument.is_binding_identifier().then(|| declared[0]),
            None => self.lookup("arguments"),
        };
        self.function.all_arguments = all_arguments.map(|id| (id, self.binding(id).uses));
        if parameters.are_simple && !self.is_strict && self.function.kind != FunctionKind::Arrow {
            self.function.mappable.parameters = declared;
        }
        parameters
    }

    pub fn set_up_parameters(&mut self, parameters: &mut Parameters<'a>, out: &mut Vec<Stmt>) {
        for parameter in parameters.set_up.drain(..) {
            out.extend(match parameter {
                Parameter::Pattern(statement) => Some(statement),
                Parameter::Named { id, index, default: None, at } => {
                    self.alias_or_copy(id, Alias::Parameter(index), at)
                }
                Parameter::Named { id, index, default: Some(default), at } if self.can_alias(id) => {
                    self.binding(id).alias = Some(Alias::Parameter(index));
                    Some(at.when(at.is(TypeTest::Undefined, at.read(id)), at.write(id, default)))
                }
                Parameter::Named { id, index, default: Some(default), at } => {
                    let argument = at.read(self.original(id, Alias::Parameter(index)));
                    let value = argument.or_if(TypeTest::Undefined, default, self.scratch(), at);
                    Some(self.initialize(id, value, at).into())
                }
            });
        }
    }

    /// Where the body has a scope of its own, a `var` that shares a parameter's name starts with its value.
    pub fn copy_parameters_to_vars(&mut self, at: At) -> Vec<Stmt> {
        let mut copies = Vec::new();
        for id in self.current_scope().bindings.clone() {
            let name = self.binding(id).name.to_string();
            if let Some(parameter) = self.scopes[self.function.scope.0].names.get(&*name).copied()
                && self.binding(id).kind == BindingKind::Var
                && self.binding(parameter).kind != BindingKind::FunctionName
            {
                let value = self.read(parameter, at);
                copies.push(self.write(id, value, at).into());
            }
        }
        copies
    }
}
