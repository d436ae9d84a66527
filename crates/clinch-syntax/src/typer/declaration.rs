//! Declarations of typedefs and variables, in any scope.

use super::Typer;
use super::declarator::{Declared, Role};
use super::scope::Entity;
use crate::diagnostic::excerpt;
use crate::syntax::{Base, Declaration, Expr, InitDeclarator, Name, Specifiers, Step, Stop};
use crate::tree::{
    AddressSpace, Alias, Item, Linkage, Storage, TyId, TyKind, TypedefDef, VarId, Variable,
};

impl Typer<'_> {
    /// Returns the variables that it declares.
    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Vec<VarId> {
        let mut variables = Vec::new();
        match declaration {
            Declaration::StaticAssert { at, condition, message_at } => {
                self.static_assertion(*at, condition, *message_at);
            }
            Declaration::Names { specifiers, declarators, .. } => {
                let specified = self.specifiers(specifiers);
                for item in declarators {
                    variables.extend(self.declare_one(specifiers, &specified, item));
                }
            }
        }
        variables
    }

    fn declare_one(
        &mut self,
        specifiers: &Specifiers,
        specified: &Declared,
        item: &InitDeclarator,
    ) -> Option<VarId> {
        let name = item.declarator.name?;
        if let (Some(Step::Function(params)), false) =
            (item.declarator.steps.first(), specifiers.is_typedef)
        {
            self.function_declaration(name, specifiers, specified, item, params);
            return None;
        }
        let declared = self.declarator(specified, &item.declarator, Role::Other);
        if specifiers.is_typedef {
            let is_direct = matches!(specifiers.base, Base::Record(_) | Base::Enum(_));
            self.typedef(name, &declared, is_direct && item.declarator.steps.is_empty());
            return None;
        }
        let init = item.init.as_deref();
        if self.scope.level == 0 {
            self.file_variable(name, specifiers, declared, init);
            return None;
        }
        Some(self.block_variable(name, specifiers, declared, init))
    }

    fn static_assertion(&mut self, at: usize, condition: &Expr, message_at: Option<usize>) {
        if self
            .constant(condition)
            .is_some_and(|value| !value.number.is_true() && !value.device_dependent)
        {
            let text =
                message_at.map(|at| format!(": {}", excerpt(self.text(self.tokens[at].text))));
            self.report_at(
                at,
                format!("this static assertion fails{}", text.unwrap_or_default()),
                "",
            );
        }
    }

    fn typedef(&mut self, name: Name, declared: &Declared, is_direct: bool) {
        let ty = self.aligned(declared.ty, declared.effects.packing.align);
        if self.scope.level == 0
            && let Some(Entity::Type { ty: earlier, is_dependent }) = self.entity(name.symbol)
        {
            // Whatever the file says, compilers treat `size_t` and its kin as their own.
            if self.tree[earlier].alias == Some(Alias::AddressSized(name.symbol))
                || self.value_type(earlier) == self.value_type(ty)
            {
                return;
            }
            if !is_dependent && self.redeclared(name.symbol).is_some() {
                let message =
                    format!("`{}` is already the name of another type", self.text(name.symbol));
                let help = "if its header is included twice, start that with `#pragma once`";
                return self.report_at(name.at, message, help);
            }
        }
        if let (true, TyKind::Record(id)) = (is_direct, &self.tree[ty].kind) {
            let index = id.0 as usize;
            self.tree.records[index].name.get_or_insert(name.symbol);
        }
        if self.scope.level == 0 {
            let location = self.place(name.at);
            self.tree.typedefs.push(TypedefDef { name: name.symbol, ty, is_direct, location });
        }
        self.declare(name, Entity::Type { ty, is_dependent: declared.is_dependent });
    }

    pub(super) fn add_variable(
        &mut self,
        name: Option<Name>,
        at: usize,
        ty: TyId,
        storage: Storage,
        declared: Declared,
    ) -> VarId {
        let id = VarId(self.tree.variables.len() as u32);
        let ty = self.aligned(ty, declared.effects.packing.align);
        self.tree.variables.push(Variable {
            name: name.map(|name| name.symbol),
            ty,
            storage,
            init: None,
            linkage: Linkage::Plain,
            attributes: declared.attributes,
            device_dependent: declared.is_dependent,
            location: self.place(at),
        });
        if let Some(name) = name {
            self.declare(name, Entity::Variable(id));
        }
        id
    }

    fn block_variable(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declared: Declared,
        init: Option<&Expr>,
    ) -> VarId {
        if specifiers.is_extern {
            self.give_up(Stop::unsure(
                name.at,
                "an `extern` variable in a function is not supported",
            ));
        }
        let (storage, space) = match specifiers.is_static {
            true => (Storage::Static, AddressSpace::Global),
            false => (Storage::Block, AddressSpace::Private),
        };
        let ty = self.placed(declared.ty, space);
        let id = self.add_variable(Some(name), name.at, ty, storage, declared);
        if let Some(init) = init {
            self.initialize(id, init);
        }
        self.require_known(self.tree[id].ty, name.at);
        id
    }

    fn file_variable(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declared: Declared,
        init: Option<&Expr>,
    ) {
        let is_sampler =
            matches!(&self.tree[declared.ty].kind, TyKind::Opaque(name) if name == "sampler_t");
        let ty = self.placed(
            declared.ty,
            if is_sampler { AddressSpace::Constant } else { AddressSpace::Global },
        );
        let id = match self.redeclared(name.symbol) {
            Some(Entity::Variable(id)) => {
                if !matches!(self.tree[ty].kind, TyKind::Array(_, None)) {
                    let align =
                        declared.effects.packing.align.max(self.tree[self.tree[id].ty].align);
                    self.tree.variables[id.0 as usize].ty = self.aligned(ty, align);
                }
                self.tree.variables[id.0 as usize].device_dependent |= declared.is_dependent;
                id
            }
            _ => {
                let id = self.add_variable(Some(name), name.at, ty, Storage::File, declared);
                self.tree.variables[id.0 as usize].linkage = Linkage::Extern;
                id
            }
        };
        if specifiers.is_extern && init.is_none() {
            return self.tree.items.push(Item::ExternalVariable(id));
        }
        if self.tree[id].linkage == Linkage::Extern {
            self.tree.items.push(Item::Variable(id));
            self.tree.variables[id.0 as usize].linkage =
                if specifiers.is_static { Linkage::Static } else { Linkage::Plain };
        }
        let end = init.map_or(name.at + 1, |init| init.tokens.end);
        self.in_code(&(self.start..end), |typer| {
            if let Some(init) = init {
                typer.initialize(id, init);
            }
            typer.require_known(typer.tree[id].ty, name.at);
        });
        if let Some(stop) = self.unread.take() {
            let variable = &mut self.tree.variables[id.0 as usize];
            (variable.init, variable.linkage) = (None, Linkage::Extern);
            self.scope.unread_variables.insert(id, stop);
        }
    }

    fn initialize(&mut self, id: VarId, init: &Expr) {
        let (uses, declared) = (self.dependent_uses, self.tree[id].ty);
        let value = self.recovering(init, |typer| typer.initializer(init, declared));
        if let (&TyKind::Array(element, None), &TyKind::Array(_, length)) =
            (&self.ty(declared).kind, self.tree.kind_of(value))
        {
            let completed = self.array_of(element, length);
            self.tree.variables[id.0 as usize].ty =
                self.aligned(completed, self.tree[declared].align);
            self.tree.variables[id.0 as usize].device_dependent |=
                self.is_dependent_since(uses, &init.tokens);
        }
        self.tree.variables[id.0 as usize].init = Some(value);
    }

    /// Leaves the code in progress unread if it has a type that could not be written down again.
    pub(super) fn require_known(&mut self, ty: TyId, at: usize) {
        let problem = match &self.ty(self.tree.innermost(ty).1).kind {
            TyKind::Opaque(name) if crate::tree::is_description(name) => name.clone(),
            TyKind::Record(id)
                if self.tree[*id].layout.is_none()
                    && !matches!(self.ty(ty).kind, TyKind::Pointer(_)) =>
            {
                "a struct whose layout is not known".to_owned()
            }
            _ => return,
        };
        self.give_up(Stop::unsure(at, format!("clinch cannot read {problem}")));
    }
}
