//! What each of a kernel's parameters takes.

use clinch_syntax::{
    ImageAccess, ImageKind, ImageUse, Kernel, PixelClass, SlotKind, Space, Type as Declared,
    WideCast,
};

use crate::{Type, Types};

/// One parameter of a kernel. Each field of a bundle counts as one.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub(crate) name: String,
    pub(crate) declaration: String,
    pub(crate) kind: ParameterKind,
    pub(crate) ty: &'static Type,
    pub(crate) is_writable: bool,
    pub(crate) is_restrict: bool,
    /// What a view's offset must be a multiple of.
    pub(crate) align: usize,
    /// The cast in the kernel that raised `align` above the element's own.
    pub(crate) cast: Option<WideCast>,
    pub(crate) image_uses: Vec<ImageUse>,
}

/// The kind of argument that a [`Parameter`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// Plain data.
    Value,
    /// A buffer, for a `global` pointer.
    Global,
    /// A buffer, for a `constant` pointer.
    Constant,
    /// A length, for a `local` pointer.
    Local,
    /// An image of this kind.
    Image(ImageKind),
    /// A sampler.
    Sampler,
}

impl Parameter {
    pub(crate) fn new<'a>(kernel: &'a Kernel, slot: usize, types: &mut Types<'a>) -> Self {
        let (interface, facts) = (types.interface(), &kernel.facts);
        let (kind, declared, is_writable, is_restrict) = match &kernel.slots[slot].kind {
            SlotKind::Value(ty) => (ParameterKind::Value, ty, false, false),
            SlotKind::Buffer(to) if to.space == Space::Constant => {
                (ParameterKind::Constant, &to.pointee, false, to.is_restrict)
            }
            SlotKind::Buffer(to) => {
                (ParameterKind::Global, &to.pointee, !to.is_const, to.is_restrict)
            }
            SlotKind::Local(to) => (ParameterKind::Local, &to.pointee, false, false),
            SlotKind::Image(kind, access) => {
                let is_writable = *access != ImageAccess::ReadOnly;
                (ParameterKind::Image(*kind), &Declared::Void, is_writable, false)
            }
            SlotKind::Sampler => (ParameterKind::Sampler, &Declared::Void, false, false),
        };
        let ty = types.describe(declared);
        let declaration = match kind {
            ParameterKind::Value => ty.to_string(),
            ParameterKind::Global if is_writable => format!("global {ty}*"),
            ParameterKind::Global => format!("global const {ty}*"),
            ParameterKind::Constant => format!("constant {ty}*"),
            ParameterKind::Local => format!("local {ty}*"),
            ParameterKind::Image(kind) => kind.name().to_owned(),
            ParameterKind::Sampler => "sampler_t".to_owned(),
        };
        let own_align = interface.align_of(declared).unwrap_or(1).max(1);
        let casts = facts.wide_casts.iter().filter(|cast| cast.slot == slot).rev();
        let cast = casts.max_by_key(|cast| cast.align).filter(|cast| cast.align >= own_align);
        Self {
            name: kernel.slots[slot].name.clone(),
            declaration,
            kind,
            ty,
            is_writable,
            is_restrict,
            align: cast.map_or(own_align, |cast| cast.align) as usize,
            cast: cast.cloned(),
            image_uses: facts.image_uses.iter().filter(|used| used.slot == slot).cloned().collect(),
        }
    }

    /// Its name, or its path in a bundle, such as `lists.ids`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type in OpenCL C, with typedefs resolved, such as `global const float*`.
    pub fn declaration(&self) -> &str {
        &self.declaration
    }

    /// The kind of argument that it takes.
    #[inline]
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// The type of the value, or of each element. It is `void` for an image or a sampler.
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// Whether the kernel may write the buffer or the image.
    #[inline]
    pub fn is_writable(&self) -> bool {
        self.is_writable
    }

    /// The pixels that the kernel takes an image to have, if its text tells.
    pub fn pixels(&self) -> Option<PixelClass> {
        self.image_uses.first().map(|used| used.class)
    }

    pub(crate) fn is_buffer(&self) -> bool {
        matches!(self.kind, ParameterKind::Global | ParameterKind::Constant)
    }

    /// The bytes of the value or of one element, and never none.
    pub(crate) fn size(&self) -> usize {
        self.ty.size.max(1)
    }
}
