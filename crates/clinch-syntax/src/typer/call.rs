//! Calls, of the source's functions, of built-ins and of unknown ones.

use super::Typer;
use super::expression::Typed;
use super::overload::{Param, Resolution, Signature};
use super::scope::Entity;
use super::types::{Class, UNKNOWN};
use crate::builtins::{Builtin, Role};
use crate::diagnostic::excerpt;
use crate::limits;
use crate::syntax::{Expr, ExprKind as Written, Name, Parsed, Stop};
use crate::tree::{Body, Callee, ExprId, ExprKind, FuncId, TyId};

/// A call whose arguments are typed but not yet converted.
struct Call<'w> {
    name: Name,
    written: &'w [Expr],
    values: Vec<ExprId>,
}

impl Typer<'_> {
    pub(super) fn call(&mut self, callee: &Expr, written: &[Expr]) -> Typed {
        let callee = callee.without_parens();
        let name = match callee.kind {
            Written::Name(symbol)
                if matches!(self.entity(symbol), None | Some(Entity::Function)) =>
            {
                Name { symbol, at: callee.tokens.start }
            }
            _ => {
                return Err(Stop::unsure(
                    callee.tokens.start,
                    "clinch cannot tell which function this calls",
                ));
            }
        };
        let built_in = self.built_in(name.symbol);
        let own = self.overloads(name, built_in.is_some())?;
        let was_speculative = self.is_speculative;
        if own.is_empty() && built_in.is_none() {
            self.note_unknown(name.symbol);
            self.is_speculative = true;
        }
        let values: Parsed<Vec<ExprId>> =
            written.iter().map(|argument| self.value(argument)).collect();
        let values = values.map_err(|mut stop| {
            stop.is_certain &= !self.is_speculative;
            stop
        });
        self.is_speculative = was_speculative;
        self.resolve_call(Call { name, written, values: values? }, &own, built_in)
    }

    /// The source's functions of this name. One that is declared only later may still be meant.
    fn overloads(&self, name: Name, is_built_in: bool) -> Parsed<Vec<FuncId>> {
        if is_built_in && self.entity(name.symbol).is_none() {
            return Ok(Vec::new());
        }
        let all = self.scope.functions.get(&name.symbol).map_or(&[][..], Vec::as_slice);
        if all.len() > limits::OVERLOADS {
            return Err(Stop::unsure(
                name.at,
                format!("this function has more than {} overloads", limits::OVERLOADS),
            ));
        }
        let is_visible = |id: FuncId| {
            self.tree[id].declarations.first().is_none_or(|first| first.name_at < self.horizon)
        };
        let has_visible = all.iter().any(|&id| is_visible(id));
        // A prototype with a built-in's name, and no definition, only declares that again.
        let counts = |&id: &FuncId| {
            (!has_visible || is_visible(id)) && (!is_built_in || self.tree[id].defining.is_some())
        };
        Ok(all.iter().copied().filter(counts).collect())
    }

    fn resolve_call(&mut self, call: Call, own: &[FuncId], built_in: Option<Builtin>) -> Typed {
        let types: Vec<TyId> = call.values.iter().map(|&value| self.type_of(value)).collect();
        let offered = built_in
            .and_then(|built_in| self.resolve_built_in(call.name.symbol, &built_in, &types));
        if let ([only], None) = (own, built_in) {
            return self.call_function(*only, call);
        }
        let takes = |&id: &FuncId| self.takes(id, types.len());
        let fitting: Vec<FuncId> = own.iter().copied().filter(takes).collect();
        let signatures: Vec<Signature> = fitting.iter().map(|&id| self.signature_of(id)).collect();
        match (self.best(&signatures, &types), built_in) {
            // Compilers differ in whether a function of the source hides the built-ins of its name.
            (Some((index, is_exact)), _)
                if is_exact || !offered.as_ref().is_some_and(|found| found.is_exact) =>
            {
                self.call_function(fitting[index], call)
            }
            (_, Some(built_in)) if own.is_empty() || offered.is_some() => {
                self.call_built_in(&built_in, offered.as_deref(), call)
            }
            _ if own.is_empty() => Ok(self.add(
                ExprKind::Call(Callee::Unknown(call.name.symbol), call.values.into()),
                UNKNOWN,
            )),
            _ if own.len() == 1 && fitting.len() == 1 => self.call_function(own[0], call),
            _ => Err(Stop::unsure(
                call.name.at,
                format!("clinch cannot tell which `{}` this calls", self.text(call.name.symbol)),
            )),
        }
    }

    fn takes(&self, id: FuncId, count: usize) -> bool {
        let function = &self.tree[id];
        count == function.params.len() || function.is_variadic && count > function.params.len()
    }

    fn signature_of(&mut self, id: FuncId) -> Signature {
        let params = self.tree[id].params.clone().into_iter();
        let params =
            params.map(|param| Param::Type(self.value_type(self.tree[param].ty))).collect();
        Signature { result: self.tree[id].result, params, is_variadic: self.tree[id].is_variadic }
    }

    fn call_function(&mut self, id: FuncId, mut call: Call) -> Typed {
        self.depend(self.tree[id].device_dependent);
        if !self.takes(id, call.values.len()) {
            return Err(self.wrong_count_for(id, &call));
        }
        let signature = self.signature_of(id);
        self.convert_arguments(&signature, &mut call)?;
        if matches!(self.tree[id].body, Body::Missing) {
            self.pending.push(id);
        }
        Ok(self.add(ExprKind::Call(Callee::Function(id), call.values.into()), signature.result))
    }

    fn wrong_count_for(&self, id: FuncId, call: &Call) -> Box<Stop> {
        let (tree, function) = (&*self.tree, &self.tree[id]);
        let params = function.params.iter().take(32);
        let params: Vec<String> = params
            .map(|&param| tree.declare(tree[param].ty, tree[param].name, self.input.names))
            .collect();
        let help = format!(
            "it is declared as `{}({})`",
            self.text(function.name),
            excerpt(&params.join(", "))
        );
        let mut stop = self.wrong_count(call, &[function.params.len()], help);
        // An old-style definition or an empty prototype does not fix the count for its callers.
        stop.is_certain &= match function.definition() {
            Some(definition) => definition.signature.end == definition.param_list.end,
            None => !params.is_empty(),
        };
        stop
    }

    fn wrong_count(&self, call: &Call, counts: &[usize], help: String) -> Box<Stop> {
        let plural = if counts == [1] { "" } else { "s" };
        let counts: Vec<String> = counts.iter().map(usize::to_string).collect();
        let (name, given) = (self.text(call.name.symbol), call.values.len());
        let message =
            format!("`{name}` takes {} argument{plural}, not {given}", counts.join(" or "));
        let mut stop = Stop::certain(call.name.at, message, help);
        let has_unknown = call
            .values
            .iter()
            .any(|&value| matches!(self.tree[value].kind, ExprKind::UnknownName(_)));
        stop.is_certain = !has_unknown && !self.is_in_skipped_text(call.name.symbol);
        stop
    }

    fn call_built_in(
        &mut self,
        built_in: &Builtin,
        found: Option<&Resolution>,
        mut call: Call,
    ) -> Typed {
        let symbol = call.name.symbol;
        let Some(Resolution { signature, .. }) = found else {
            self.check_count(built_in, &call)?;
            // Nobody may rely on what an unknown overload does with memory.
            let callee = match built_in.role {
                Role::VectorAccess(_)
                | Role::Atomic { .. }
                | Role::OutPointer(_)
                | Role::AsyncCopy { .. }
                | Role::WaitEvents
                | Role::ImageRead
                | Role::ImageWrite => Callee::Unknown(symbol),
                _ if call
                    .values
                    .iter()
                    .any(|&value| matches!(self.class_of(value), Class::Pointer(_))) =>
                {
                    Callee::Unknown(symbol)
                }
                _ => Callee::Builtin(symbol),
            };
            return Ok(self.add(ExprKind::Call(callee, call.values.into()), UNKNOWN));
        };
        self.convert_arguments(signature, &mut call)?;
        let result = match (built_in.role, call.values.first().map(|&first| self.class_of(first))) {
            (Role::ToSpace(space), Some(Class::Pointer(target))) => {
                let target = self.qualified(target, Some(space), false, false);
                self.pointer_to(target)
            }
            _ => signature.result,
        };
        Ok(self.add(ExprKind::Call(Callee::Builtin(symbol), call.values.into()), result))
    }

    fn check_count(&self, built_in: &Builtin, call: &Call) -> Parsed<()> {
        let mut counts: Vec<usize> = built_in.overloads().map(|(_, params)| params.len()).collect();
        counts.dedup();
        // Extensions add overloads to these.
        let is_open = built_in.signatures.contains("...")
            || matches!(
                built_in.role,
                Role::ImageWrite | Role::ImageQuery | Role::Collective(_) | Role::NonUniform
            );
        if is_open || counts.contains(&call.values.len()) {
            return Ok(());
        }
        let help = match built_in.role {
            Role::WorkItem(_) if counts == [1] => "pass the dimension: 0, 1 or 2",
            Role::Barrier(_) => {
                "pass `CLK_LOCAL_MEM_FENCE`, `CLK_GLOBAL_MEM_FENCE`, or both joined by `|`"
            }
            _ if counts[0] > call.values.len() => "add what is missing",
            _ => "remove what is too much",
        };
        Err(self.wrong_count(call, &counts, help.to_owned()))
    }

    fn convert_arguments(&mut self, signature: &Signature, call: &mut Call) -> Parsed<()> {
        for ((value, param), written) in
            call.values.iter_mut().zip(&signature.params).zip(call.written)
        {
            let wanted = match (*param, self.class_of(*value)) {
                (Param::Type(ty), _) => ty,
                (Param::Pointer(accessed), Class::Pointer(target))
                    if !self.is_same_target(target, accessed) =>
                {
                    let target = self.part_of(target, accessed);
                    self.pointer_to(target)
                }
                _ => continue,
            };
            *value = self.convert_assigned(*value, wanted, written.tokens.start)?;
        }
        Ok(())
    }
}
