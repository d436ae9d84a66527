//! The names and sizes of types, and what kernels depend on.

use std::collections::HashSet;

use crate::{Interface, Kernel, Layout, Pointer, Record, RecordId, Space, Type, limits};

impl Interface {
    /// A type's name with typedefs resolved: `float4`, `Particle`, `float[4]`.
    pub fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".to_owned(),
            Type::Scalar(scalar) => scalar.name().to_owned(),
            Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Type::Enum(id) => self.enums[id.0].name.clone(),
            Type::Record(id) => self.records[id.0].name.clone(),
            Type::Array(..) => {
                let mut name = self.type_name(ty.without_arrays());
                let mut level = ty;
                while let Type::Array(element, length) = level {
                    name += &format!("[{length}]");
                    level = element;
                }
                name
            }
            Type::Pointer(pointer) => self.pointer_name(pointer),
            Type::Image(kind, _) => kind.name().to_owned(),
            Type::Sampler => "sampler_t".to_owned(),
            Type::Opaque(name) => name.clone(),
        }
    }

    fn pointer_name(&self, pointer: &Pointer) -> String {
        let pointee = self.type_name(&pointer.pointee);
        let constness = if pointer.is_const { "const " } else { "" };
        match pointer.space {
            Space::Private => format!("{constness}{pointee}*"),
            Space::Constant => format!("constant {pointee}*"),
            space => format!("{} {constness}{pointee}*", space.name()),
        }
    }

    /// A type as part of a sentence. Some opaque types have a description for a name.
    pub(crate) fn quoted(&self, ty: &Type) -> String {
        match ty.without_arrays() {
            Type::Opaque(name) if name.starts_with("a ") || name.starts_with("an ") => name.clone(),
            _ => format!("`{}`", self.type_name(ty)),
        }
    }

    /// A type's size in bytes, or `None` if it has none on the host.
    pub fn size_of(&self, ty: &Type) -> Option<u64> {
        self.layout_of(ty).map(|layout| layout.size)
    }

    /// A type's alignment in bytes, or `None` if it has none on the host. For a record it is that
    /// of the typedef which names it, and an `aligned` attribute there may exceed the size.
    pub fn align_of(&self, ty: &Type) -> Option<u64> {
        self.layout_of(ty).map(|layout| layout.align)
    }

    /// A field's type and offset, looking into anonymous members too.
    pub(crate) fn field(&self, record: RecordId, name: &str) -> Option<(Type, u64)> {
        let Record { fields, index, .. } = self.records.get(record.0)?;
        if let Some(&position) = index.named.get(name) {
            let field = fields.get(position)?;
            return Some((field.ty.clone(), field.offset));
        }
        index.anonymous.iter().find_map(|&position| {
            let outer = fields.get(position)?;
            let Type::Record(inner) = outer.ty else { return None };
            let (ty, offset) = self.field(inner, name)?;
            Some((ty, offset.checked_add(outer.offset)?))
        })
    }

    fn layout_of(&self, ty: &Type) -> Option<Layout> {
        let size = match ty {
            Type::Scalar(scalar) => scalar.size(),
            Type::Vector(scalar, lanes) => scalar.size() * u64::from(*lanes).next_power_of_two(),
            Type::Enum(id) => self.enums[id.0].repr.size(),
            Type::Record(id) => {
                let record = &self.records[id.0];
                return record.layout.as_ref().ok().copied().filter(|_| !record.is_bundle);
            }
            Type::Array(element, length) => {
                let element = self.layout_of(element)?;
                let size = element.size.checked_mul(*length)?;
                return (size <= limits::TYPE_BYTES).then_some(Layout { size, ..element });
            }
            _ => return None,
        };
        Some(Layout { size, align: size })
    }

    /// The records and enums that these kernels' parameters reach, each once and in the order of
    /// first mention. Anonymous members are part of their parent, and are not listed.
    pub fn reached_by<'a>(&self, kernels: impl IntoIterator<Item = &'a Kernel>) -> Vec<Type> {
        let params = kernels.into_iter().flat_map(|kernel| &kernel.params);
        let mut pending: Vec<(&Type, bool)> = params.map(|param| (&param.ty, true)).collect();
        pending.reverse();
        let mut seen = HashSet::new();
        let mut reached = Vec::new();
        while let Some((ty, is_listed)) = pending.pop() {
            let ty = ty.innermost();
            if !matches!(ty, Type::Record(_) | Type::Enum(_)) || !seen.insert(ty) {
                continue;
            }
            if is_listed {
                reached.push(ty.clone());
            }
            if let Type::Record(id) = ty {
                let fields = self.records[id.0].fields.iter().rev();
                pending.extend(fields.map(|field| (&field.ty, field.name.is_some())));
            }
        }
        reached
    }

    /// What bindings rely on, as readable lines: the kernel's signature, then the layout of each
    /// type that it reaches. Two parses agree on a kernel exactly when these are equal.
    pub fn fingerprint(&self, kernel: &Kernel) -> String {
        let params = kernel.params.iter().map(|param| match &param.ty {
            Type::Image(kind, access) => {
                format!("{} {} {}", access.name(), kind.name(), param.name)
            }
            ty => format!("{} {}", self.type_name(ty), param.name),
        });
        let params: Vec<String> = params.collect();
        let mut lines = vec![format!("{}({})", kernel.name, params.join(", "))];
        for ty in self.reached_by([kernel]) {
            lines.push(match ty {
                Type::Record(id) => self.record_line(&self.records[id.0]),
                Type::Enum(id) => {
                    let item = &self.enums[id.0];
                    let variants =
                        item.variants.iter().map(|(name, value)| format!("{name} = {value}"));
                    let variants: Vec<String> = variants.collect();
                    format!(
                        "enum {}: {} {{ {} }}",
                        item.name,
                        item.repr.name(),
                        variants.join(", ")
                    )
                }
                _ => continue,
            });
        }
        lines.join("\n")
    }

    fn record_line(&self, record: &Record) -> String {
        let keyword = if record.is_union { "union" } else { "struct" };
        let layout = match &record.layout {
            _ if record.is_bundle => "with pointers".to_owned(),
            Ok(Layout { size, align }) => format!("{size} bytes, aligned to {align}"),
            Err(_) => "of unknown layout".to_owned(),
        };
        let members = self.member_list(record, (!record.is_bundle).then_some(0));
        format!("{keyword} {}: {layout} {members}", record.name)
    }

    /// `start` is the record's offset, if offsets matter.
    fn member_list(&self, record: &Record, start: Option<u64>) -> String {
        let members = record.fields.iter().map(|field| {
            let offset = start.map(|start| start + field.offset);
            if let (None, Type::Record(id)) = (&field.name, &field.ty) {
                return self.member_list(&self.records[id.0], offset);
            }
            let at = offset.map(|offset| format!(" at {offset}")).unwrap_or_default();
            format!("{} {}{at}", self.type_name(&field.ty), field.name.as_deref().unwrap_or(""))
        });
        format!("{{ {} }}", members.collect::<Vec<_>>().join(", "))
    }
}
