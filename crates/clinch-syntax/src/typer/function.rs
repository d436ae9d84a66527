//! Functions: their declarations, and later their bodies.

use super::Typer;
use super::declarator::{Declared, Role};
use super::scope::Entity;
use super::types::INT;
use crate::diagnostic::fault;
use crate::limits;
use crate::symbol::Symbol;
use crate::syntax::{self, InitDeclarator, Name, Params, Parser, Specifiers, Stop};
use crate::tree::{
    AddressSpace, Body, Declaration, DefinitionScope, FuncId, Function, Item, Linkage, Storage,
    TyKind, VarId, WrittenParam,
};

impl Typer<'_> {
    pub(super) fn parameters(&mut self, params: &Params) -> (Vec<VarId>, Vec<WrittenParam>) {
        let outer = std::mem::replace(&mut self.within, DefinitionScope::Parameters);
        let list = self.scoped(|typer| {
            let mut list = typer.old_style_parameters(params);
            for param in &params.list {
                let specified = typer.specifiers(&param.specifiers);
                let declared = typer.declarator(&specified, &param.declarator, Role::Parameter);
                list.push(typer.parameter(param.declarator.name, param.tokens.clone(), declared));
            }
            list
        });
        self.within = outer;
        match &list[..] {
            [(only, written)]
                if written.name_at.is_none()
                    && self.tree[self.tree[*only].ty].kind == TyKind::Void =>
            {
                Default::default()
            }
            _ => list.into_iter().unzip(),
        }
    }

    /// A name that no declaration after the list gives a type to is an `int`.
    fn old_style_parameters(&mut self, params: &Params) -> Vec<(VarId, WrittenParam)> {
        if params.names.is_empty() {
            return Vec::new();
        }
        let mut types = std::collections::HashMap::new();
        for declaration in &params.declarations {
            if let syntax::Declaration::Names { specifiers, declarators, .. } = declaration {
                let specified = self.specifiers(specifiers);
                for InitDeclarator { declarator, .. } in declarators {
                    let declared = self.declarator(&specified, declarator, Role::Parameter);
                    types.insert(declarator.name.map(|name| name.symbol), declared);
                }
            }
        }
        let int = || Declared {
            ty: INT,
            effects: Default::default(),
            attributes: Vec::new(),
            is_dependent: false,
            is_array: false,
        };
        let declare = |&name: &Name| {
            let declared = types.remove(&Some(name.symbol)).unwrap_or_else(int);
            self.parameter(Some(name), name.at..name.at + 1, declared)
        };
        params.names.iter().map(declare).collect()
    }

    fn parameter(
        &mut self,
        name: Option<Name>,
        tokens: std::ops::Range<usize>,
        declared: Declared,
    ) -> (VarId, WrittenParam) {
        let written = WrittenParam {
            name_at: name.map(|name| name.at),
            is_array: declared.is_array,
            misplaced_space: self.tree[declared.ty]
                .space
                .filter(|&space| space != AddressSpace::Private),
            tokens,
        };
        let ty = self.qualified(declared.ty, Some(AddressSpace::Private), false, false);
        let at = written.name_at.unwrap_or(written.tokens.start);
        (self.add_variable(name, at, ty, Storage::Parameter, declared), written)
    }

    pub(super) fn function_declaration(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        specified: &Declared,
        item: &InitDeclarator,
        params: &Params,
    ) {
        let uses = self.dependent_uses;
        let mut declared = self.declarator(specified, &item.declarator, Role::Function);
        let (variables, written) = self.parameters(params);
        let is_overloadable =
            declared.attributes.iter().any(|attribute| attribute.name == "overloadable");
        let id = self.function_id(name, &variables, is_overloadable);
        let signature = specifiers.tokens.start
            ..item.body.as_ref().map_or(item.declarator.tokens.end, |body| body.start);
        let is_dependent = declared.is_dependent || self.is_dependent_since(uses, &signature);
        let (result, location) = (self.value_type(declared.ty), self.place(name.at));
        if specifiers.is_kernel || self.tree[id].is_kernel {
            self.check_kernel_head(name, specifiers, result, params);
        }
        if self.redeclared(name.symbol).is_none_or(|earlier| !matches!(earlier, Entity::Function)) {
            self.declare(name, Entity::Function);
        }
        let is_defined = self.tree[id].defining.is_some();
        if is_defined && item.body.is_some() {
            return self.second_definition(id, name);
        }
        let is_in_file = self.scope.level == 0;
        let function = &mut self.tree.functions[id.0 as usize];
        if function.declarations.is_empty() || item.body.is_some() {
            (function.result, function.params, function.location) = (result, variables, location);
            function.is_variadic = params.is_variadic;
        }
        if !is_in_file {
            return;
        }
        function.is_kernel |= specifiers.is_kernel;
        function.is_inline |= specifiers.is_inline;
        function.device_dependent |= is_dependent;
        function.linkage = match function.linkage {
            _ if specifiers.is_static => Linkage::Static,
            Linkage::Plain if specifiers.is_extern || !specifiers.is_inline => Linkage::Extern,
            earlier => earlier,
        };
        // Compilers ignore attributes that come after the definition.
        if !is_defined {
            function.attributes.append(&mut declared.attributes);
        }
        if item.body.is_some() {
            function.defining = Some(function.declarations.len());
        }
        function.declarations.push(Declaration {
            signature,
            declarator_at: item.declarator.tokens.start,
            name_at: name.at,
            param_list: params.tokens.clone(),
            params: written,
            body: item.body.clone(),
        });
        self.tree.items.push(if item.body.is_some() {
            Item::Definition(id)
        } else {
            Item::Prototype(id)
        });
    }

    /// The function that a declaration is of, which is added if it is new.
    fn function_id(&mut self, name: Name, params: &[VarId], is_overloadable: bool) -> FuncId {
        let overloads = self.scope.functions.remove(&name.symbol).unwrap_or_default();
        let types = |typer: &mut Self, params: &[VarId]| -> Vec<_> {
            params.iter().map(|&param| typer.value_type(typer.tree[param].ty)).collect()
        };
        let own = if overloads.is_empty() { Vec::new() } else { types(self, params) };
        let found = overloads.iter().take(limits::OVERLOADS).copied().find(|&other| {
            let is_marked = self.tree[other]
                .attributes
                .iter()
                .take(64)
                .any(|attribute| attribute.name == "overloadable");
            !is_overloadable && !is_marked
                || self.tree[other].params.len() == own.len()
                    && types(self, &self.tree[other].params.clone()) == own
        });
        let id = found.unwrap_or(FuncId(self.tree.functions.len() as u32));
        let overloads = self.scope.functions.entry(name.symbol).or_insert(overloads);
        if found.is_none() {
            overloads.push(id);
            self.tree.functions.push(Function {
                name: name.symbol,
                is_kernel: false,
                result: INT,
                params: Vec::new(),
                is_variadic: false,
                linkage: Linkage::Plain,
                is_inline: false,
                body: Body::Missing,
                declarations: Vec::new(),
                defining: None,
                device_dependent: false,
                attributes: Vec::new(),
                location: Default::default(),
            });
        }
        id
    }

    fn second_definition(&mut self, id: FuncId, name: Name) {
        let (text, is_kernel) = (self.text(name.symbol), self.tree[id].is_kernel);
        let message =
            format!("{} `{text}` is defined twice", if is_kernel { "kernel" } else { "function" });
        let help = "rename one; if its file is included twice, start that with `#pragma once`";
        self.tree.functions[id.0 as usize].body =
            Body::Unread(Box::new(fault(self.place(name.at), &message, help)));
        if is_kernel {
            self.report_at(name.at, message, help);
        }
    }

    fn check_kernel_head(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        result: crate::tree::TyId,
        params: &Params,
    ) {
        let text = self.text(name.symbol);
        if !matches!(self.tree[result].kind, TyKind::Void | TyKind::Opaque(_)) {
            let help = "write `void`, and store the result through a `global` pointer";
            self.report_at(name.at, format!("kernel `{text}` cannot return a value"), help);
        }
        if specifiers.is_static {
            self.report_at(name.at, format!("kernel `{text}` cannot be `static`"), "drop `static`");
        }
        if text == "main" {
            self.report_at(name.at, "a kernel cannot be named `main`".to_owned(), "rename it");
        }
        if params.is_variadic {
            let message = format!("kernel `{text}` cannot take a variable number of arguments");
            self.report_at(params.tokens.end - 2, message, "pass a buffer and its length");
        }
    }

    /// Reads the bodies of the kernels, of the main file's functions, and of what these call.
    pub(super) fn read_bodies(&mut self) {
        for (index, function) in self.tree.functions.iter_mut().enumerate().rev() {
            if !function.is_inline && function.linkage == Linkage::Extern {
                function.linkage = Linkage::Plain;
            }
            if function.is_kernel
                || function.location.file == 0
                || self.input.options.reads_every_body
            {
                self.pending.push(FuncId(index as u32));
            }
        }
        self.within = DefinitionScope::Block;
        while let Some(id) = self.pending.pop()
            && !self.has_given_up()
        {
            if let (Body::Missing, Some(definition)) =
                (&self.tree[id].body, self.tree[id].definition())
            {
                let body = self.body(id, definition.clone());
                self.tree.functions[id.0 as usize].body = body;
            }
        }
    }

    fn body(&mut self, id: FuncId, definition: Declaration) -> Body {
        let tokens = definition.body.unwrap_or_default();
        let params = self.tree[id].params.clone();
        let names: Vec<Option<Symbol>> =
            params.iter().map(|&param| self.tree[param].name).collect();
        (self.function, self.start, self.horizon) = (Some(id), tokens.start, tokens.start);

        self.follows_unknown_macro = false;
        let vocabulary = &mut self.scope.vocabulary;
        let outer = vocabulary.enter();
        names.iter().flatten().for_each(|&name| vocabulary.declare_object(name));
        let mut parser =
            Parser::new(&self.tokens[..tokens.end], self.input.names, vocabulary, tokens.start);
        parser.position = tokens.start;
        let parsed = parser.whole(Parser::statement);
        vocabulary.leave(outer);

        let block = parsed.and_then(|block| {
            let read = self.in_code(&tokens, |typer| {
                typer.require_known(typer.tree[id].result, definition.name_at);
                typer.scoped(|typer| {
                    for ((&param, name), written) in
                        params.iter().zip(names).zip(&definition.params)
                    {
                        typer.require_known(typer.tree[param].ty, written.tokens.start);
                        if let Some((symbol, at)) = name.zip(written.name_at) {
                            typer.declare(Name { symbol, at }, Entity::Variable(param));
                        }
                    }
                    typer.statement(&block)
                })
            });
            self.unread.take().map_or(Ok(read), Err)
        });
        match block.map_err(|stop| *stop) {
            Ok(block) => Body::Block(block),
            Err(Stop { at, message, help, .. }) => {
                Body::Unread(Box::new(fault(self.place(at), message, help)))
            }
        }
    }
}
