//! The typed tree as OpenCL C again, with no macros and no typedefs.
//!
//! Reading the result gives the same tree, and compiling it gives the same code.

pub(crate) mod code;
mod expression;
mod namer;
mod outline;
mod statement;
pub(crate) mod types;

pub(crate) use namer::Namer;

use crate::diagnostic::{Diagnostic, Location, fault};
use crate::tree::{
    Attribute, AttributeArgument, Body, FuncId, Function, Item, Linkage, Storage, Tree, TyId,
    TyKind, VarId, is_description,
};
use crate::unit::Unit;
use code::ASSIGN;
use types::Types;

struct Printer<'u> {
    unit: &'u Unit,
    tree: &'u Tree,
    types: Types<'u>,
    text: String,
    indent: usize,
    /// The seed that picks the expressions whose types are asserted.
    sample: Option<u64>,
}

impl Unit {
    /// The whole source as one text; or why some part of it could not be read.
    pub fn print(&self) -> Result<String, Diagnostic> {
        self.print_sampling(None)
    }

    /// As [`print`](Self::print), with a static assertion of the type of about one expression in
    /// eight. A compiler that accepts the text agrees with the typer on those.
    pub fn print_with_type_assertions(&self, seed: u64) -> Result<String, Diagnostic> {
        self.print_sampling(Some(seed))
    }

    fn print_sampling(&self, sample: Option<u64>) -> Result<String, Diagnostic> {
        let printer = Printer {
            unit: self,
            tree: &self.tree,
            types: Types::exact(self),
            text: String::new(),
            indent: 0,
            sample,
        };
        self.tree.with_stack(|| printer.file()).unwrap_or_else(|error| {
            Err(Diagnostic {
                location: None,
                ..fault(Location::default(), format!("cannot start a thread: {error}"), "")
            })
        })
    }
}

impl Printer<'_> {
    fn file(mut self) -> Result<String, Diagnostic> {
        let tree = self.tree;
        // The structs come first, and may need an extension.
        let (extensions, others): (Vec<_>, Vec<_>) =
            tree.pragmas.iter().partition(|pragma| pragma.1.starts_with("OPENCL EXTENSION"));
        let enabled = extensions.iter().filter(|pragma| pragma.1.ends_with("enable"));
        let head: String = enabled.map(|pragma| format!("#pragma {}\n", pragma.1)).collect();
        let declared_in_blocks = (0..)
            .map(FuncId)
            .zip(&tree.functions)
            .filter(|(_, function)| function.declarations.is_empty());
        let items =
            declared_in_blocks.map(|(id, _)| Item::Prototype(id)).chain(tree.items.iter().copied());
        let (mut pragmas, mut definitions) = (others.into_iter().peekable(), 0);
        for item in items {
            while let Some((_, text)) = pragmas.next_if(|pragma| pragma.0 <= definitions) {
                self.line(&format!("#pragma {text}"));
            }
            match item {
                Item::Variable(id) | Item::ExternalVariable(id) => {
                    self.file_variable(id, item == Item::Variable(id))?
                }
                Item::Prototype(id) | Item::Definition(id) => {
                    self.function(&tree[id], item == Item::Definition(id))?
                }
            }
            definitions += usize::from(matches!(item, Item::Definition(_)));
        }
        Ok(head + &self.types.finish() + &self.text)
    }

    fn line(&mut self, text: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.indent));
        self.text.extend([text, "\n"]);
    }

    fn require_spelling(&self, ty: TyId, location: Location) -> Result<(), Diagnostic> {
        match &self.tree[self.tree.innermost(ty).1].kind {
            TyKind::Opaque(name) if is_description(name) => {
                Err(fault(location, format!("clinch cannot read {name}"), ""))
            }
            _ => Ok(()),
        }
    }

    fn file_variable(&mut self, id: VarId, is_definition: bool) -> Result<(), Diagnostic> {
        let variable = &self.tree[id];
        self.require_spelling(variable.ty, variable.location)?;
        if is_definition && variable.linkage == Linkage::Extern {
            return Err(fault(variable.location, "clinch cannot read this variable's value", ""));
        }
        let text = match is_definition {
            true => self.variable(id),
            false => format!("extern {}", self.declarator(id)),
        };
        self.line(&format!("{text};"));
        Ok(())
    }

    /// A variable's type, name and attributes.
    fn declarator(&mut self, id: VarId) -> String {
        let variable = &self.tree[id];
        let name = variable.name.map_or("", |name| self.unit.names.text(name));
        self.types.variable(variable.ty, name) + &self.attributes(&variable.attributes)
    }

    /// A variable's whole declaration, without the `;`.
    fn variable(&mut self, id: VarId) -> String {
        let variable = &self.tree[id];
        let is_static = variable.storage == Storage::Static || variable.linkage == Linkage::Static;
        let init = variable.init.map(|init| format!(" = {}", self.expression(init).at(ASSIGN)));
        format!(
            "{}{}{}",
            if is_static { "static " } else { "" },
            self.declarator(id),
            init.unwrap_or_default()
        )
    }

    /// Each with a space before it.
    fn attributes<'a>(&mut self, attributes: impl IntoIterator<Item = &'a Attribute>) -> String {
        let mut text = String::new();
        for Attribute { name, arguments, .. } in attributes {
            let arguments = arguments.iter().map(|argument| match argument {
                &AttributeArgument::Expr(value) => self.expression(value).at(ASSIGN),
                &AttributeArgument::Type(ty) => self.types.value(ty, ""),
                AttributeArgument::Text(text) => text.clone(),
            });
            text += &match arguments.collect::<Vec<_>>().join(", ") {
                label if name == "asm" => format!(" __asm__({label})"),
                none if none.is_empty() => format!(" __attribute__(({name}))"),
                arguments => format!(" __attribute__(({name}({arguments})))"),
            };
        }
        text
    }

    fn function(&mut self, function: &Function, is_definition: bool) -> Result<(), Diagnostic> {
        self.require_spelling(function.result, function.location)?;
        let mut params = Vec::new();
        for &param in &function.params {
            self.require_spelling(self.tree[param].ty, self.tree[param].location)?;
            params.push(self.declarator(param));
        }
        params.extend(function.is_variadic.then(|| "...".to_owned()));
        let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
        let words = [
            (function.linkage == Linkage::Static, "static "),
            (function.linkage == Linkage::Extern, "extern "),
            (function.is_inline, "inline "),
            (function.is_kernel, "kernel "),
        ];
        let mut head: String =
            words.into_iter().filter_map(|(is_present, word)| is_present.then_some(word)).collect();
        let (labels, attributes): (Vec<_>, Vec<_>) =
            function.attributes.iter().partition(|attribute| attribute.name == "asm");
        head += (self.attributes(attributes) + " ").trim_start();
        head += &self
            .types
            .value(function.result, &format!("{}({params})", self.unit.names.text(function.name)));
        match &function.body {
            &Body::Block(block) if is_definition => {
                self.line(&head);
                self.statement(block, None);
            }
            Body::Unread(reason) => return Err((**reason).clone()),
            _ => {
                let labels = self.attributes(labels);
                self.line(&format!("{head}{labels};"));
            }
        }
        Ok(())
    }
}
