//! Writes the functions that a kernel calls, and the calls.

use super::code::Code;
use super::names::Namer;
use super::object::{Home, Object};
use super::pointer::Pointer;
use super::statement::{Lines, indent, push_steps};
use super::writer::{Frame, Writer};
use crate::flow::Destination;
use crate::tree::{
    Body, ExprId, ExprKind, FuncId, Linkage, Node, StmtId, StmtKind, TyId, TyKind, VarId,
};

pub(super) const STATE: &str = "private clinch_state* clinch";

impl Writer<'_> {
    pub fn is_sampler(&self, ty: TyId) -> bool {
        matches!(&self.tree[ty].kind, TyKind::Opaque(name) if name == "sampler_t")
    }

    /// PoCL cannot tell a kernel the width of such an image, so the host does.
    pub fn is_buffer_image(&self, ty: TyId) -> bool {
        matches!(&self.tree[ty].kind, TyKind::Opaque(name) if name.ends_with("image1d_buffer_t"))
    }

    /// Starts on a function, and gives its body.
    pub fn enter(&mut self, id: FuncId, names: Namer, is_entry: bool) -> Option<StmtId> {
        let (tree, function) = (self.tree, &self.tree[id]);
        let Body::Block(body) = function.body else { return None };
        let is_label = |node| matches!(node, Node::Stmt(stmt) if matches!(tree[stmt].kind, StmtKind::Label(..)));
        self.frame = Frame {
            is_entry,
            names,
            result: (tree[function.result].kind != TyKind::Void).then_some(function.result),
            has_barrier: self.survey.votes.functions.contains(&id),
            has_labels: tree.descendants(Node::Stmt(body)).any(is_label),
            ..Frame::default()
        };
        Some(body)
    }

    pub fn helper(&mut self, id: FuncId) -> String {
        let Some(body) = self.enter(id, self.naming.file.clone(), false) else {
            return String::new();
        };
        let (tree, function) = (self.tree, &self.tree[id]);
        let mut parameters = Vec::from_iter(self.has.state.then(|| STATE.to_owned()));
        let mut lines = Lines::new();
        for &param in &function.params {
            self.receive(param, &mut parameters, &mut lines);
        }
        self.arm(body, Some(Destination::Return), &mut lines);
        if self.frame.result.is_some()
            && !lines.last().is_some_and(|line| line.starts_with("return"))
        {
            self.go_to(Destination::Return, &mut lines);
        }
        let parameters =
            if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        let declarator = format!("{}({parameters})", self.naming.functions[&id]);
        let signature = match tree[function.result].kind {
            TyKind::Pointer(_) if self.has.bounds => {
                format!("{} {declarator}", Pointer::types(self.space_behind(function.result))[0])
            }
            _ => self.types.value(function.result, &declarator),
        };
        let linkage = if function.linkage == Linkage::Static { "static " } else { "" };
        let attributes = self.attributes(id, &["always_inline", "noinline"]);
        let mut all = vec![format!("{linkage}{attributes}{signature} {{")];
        push_steps(&mut all, std::mem::take(&mut self.frame.hoisted));
        all.append(&mut lines);
        all.push("}".to_owned());
        indent(&all)
    }

    /// Declares a helper's parameter, which may take several.
    fn receive(&mut self, param: VarId, parameters: &mut Vec<String>, lines: &mut Lines) {
        let (object, ty) = (Object::Variable(param), self.tree[param].ty);
        let (name, home) = (self.name_of(object), self.home(object));
        let given = if self.has.bounds && matches!(self.tree[ty].kind, TyKind::Pointer(_)) {
            let space = self.space_behind(ty);
            let pointer = match self.is_split(param) {
                true => self.split(param),
                false => Pointer::new(space, [(); 4].map(|()| self.frame.names.fresh("argument"))),
            };
            let parts = Pointer::types(space).into_iter().zip(pointer.parts());
            parameters.extend(parts.map(|(ty, name)| format!("{ty} {name}")));
            if self.is_split(param) {
                return;
            }
            self.address_in(&pointer, ty)
        } else if home == Home::Entry {
            let argument = self.frame.names.fresh("argument");
            parameters.push(self.types.value(ty, &argument));
            Code::atom(argument)
        } else {
            parameters.push(self.types.object(ty, None, &name));
            if self.is_sampler(ty) || self.is_buffer_image(ty) {
                let mode = self.frame.names.fresh(&format!("{name}_mode"));
                parameters.push(format!("uint {mode}"));
                self.frame.sampler_modes.insert(param, mode);
            }
            return;
        };
        self.copy_in(param, given, lines);
    }

    /// Makes a parameter's variable, apart from the argument that gives its first value.
    pub fn copy_in(&mut self, param: VarId, given: Code, lines: &mut Lines) {
        let object = Object::Variable(param);
        if self.home(object) == Home::Function {
            let declaration = self.blank(object);
            self.frame.hoisted.push(declaration);
        }
        push_steps(lines, self.object_text(object).assign("=", given).into_steps());
    }

    pub fn call(&mut self, id: FuncId, arguments: &[ExprId]) -> Code {
        let (tree, function) = (self.tree, &self.tree[id]);
        let mut steps = Vec::new();
        let mut list = Vec::from_iter(self.has.state.then(|| Code::atom("clinch")));
        self.effects += 1;
        if arguments.len() != function.params.len() {
            self.refuse(
                "it is called with other arguments than it has",
                function.location,
                "make them agree",
            );
        }
        let has_bounds = self.has.bounds;
        let is_split =
            |&param: &VarId| has_bounds && matches!(tree[tree[param].ty].kind, TyKind::Pointer(_));
        // Pointers are worked out ahead of the call, and clang goes from left to right.
        let mut nested =
            arguments.iter().flat_map(|&argument| tree.descendants(Node::Expr(argument)));
        let has_effects = nested.any(|node| {
            matches!(node, Node::Expr(expr) if matches!(tree[expr].kind, ExprKind::Call(..)))
        });
        let ahead = function.params.iter().rposition(is_split).filter(|_| has_effects).unwrap_or(0);
        for (index, (&argument, &param)) in arguments.iter().zip(&function.params).enumerate() {
            if is_split(&param) {
                list.extend(self.pointer(argument, &mut steps).parts().map(Code::atom));
            } else {
                list.push(if index < ahead {
                    self.once(argument, &mut steps)
                } else {
                    self.value(argument)
                });
                if self.is_sampler(tree[param].ty) || self.is_buffer_image(tree[param].ty) {
                    list.push(self.sampler_mode(argument));
                }
            }
        }
        Code::call(&self.naming.functions[&id], list).after(steps)
    }

    /// Those of a function's attributes that are named. Others may promise what is not so.
    pub fn attributes(&mut self, id: FuncId, kept: &[&str]) -> String {
        use crate::tree::AttributeArgument::{Expr, Text, Type};
        let was_static = std::mem::replace(&mut self.is_static, true);
        let mut text = String::new();
        for attribute in
            self.tree[id].attributes.iter().filter(|found| kept.contains(&&*found.name))
        {
            let arguments = attribute.arguments.iter().map(|argument| match argument {
                &Expr(expr) => self.value(expr),
                &Type(ty) => Code::atom(self.types.value(ty, "")),
                Text(text) => Code::atom(text),
            });
            text += &match Code::list(arguments) {
                none if none.is_empty() => format!("__attribute__(({})) ", attribute.name),
                arguments => format!("__attribute__(({}({arguments}))) ", attribute.name),
            };
        }
        self.is_static = was_static;
        text
    }
}
