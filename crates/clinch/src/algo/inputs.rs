//! The arrays and values that an expression reads.

use super::job::{require_device, require_len};
use crate::element::Type;
use crate::error::error;
use crate::memory::Region;
use crate::{Arg, Buffer, Device, Element, Memory, Result, Slice, View, ViewMut};

/// The names by which an expression knows its inputs.
pub(super) const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// One input. It is public only because the sealed trait names it.
pub struct Column<'a> {
    pub(super) element: &'static Type,
    /// The length and the device of an array; `None` for a single value.
    pub(super) array: Option<(usize, Option<&'a Device>)>,
    pub(super) arg: Arg<'a>,
}

pub(super) mod sealed {
    pub trait Input {
        fn column(&self) -> super::Column<'_>;
    }

    pub trait Inputs {
        fn columns(&self) -> Vec<super::Column<'_>>;
    }
}

/// What an [`Expr`](super::Expr) reads: one input, or a tuple of up to eight.
///
/// An input is a reference to a buffer, a [`Memory`] or a view, of which the expression sees one
/// element at a time, or else a single value. There must be an array among them, and all arrays
/// must have one length.
#[diagnostic::on_unimplemented(
    note = "pass `&buffer`, or a tuple of up to eight such references and single values"
)]
pub trait Inputs: sealed::Inputs {}

impl<I: sealed::Input> Inputs for I {}

impl<I: sealed::Input> sealed::Inputs for I {
    fn columns(&self) -> Vec<Column<'_>> {
        vec![self.column()]
    }
}

impl<T: Element> sealed::Input for T {
    fn column(&self) -> Column<'_> {
        Column { element: T::TYPE, array: None, arg: Arg::from(*self) }
    }
}

macro_rules! arrays {
    ($($array:ty),+) => {$(
        impl<T: Element> sealed::Input for $array {
            fn column(&self) -> Column<'_> {
                let slice: &Slice<T> = self;
                let array = Some((slice.len(), slice.device()));
                Column { element: T::TYPE, array, arg: Arg::from(slice) }
            }
        }
    )+};
}

arrays!(&Slice<T>, &Buffer<T>, &Memory<T>, &View<'_, T>, &ViewMut<'_, T>, View<'_, T>);

macro_rules! tuples {
    ($(($($input:ident $position:tt),+))+) => {$(
        impl<$($input: sealed::Input),+> Inputs for ($($input,)+) {}

        impl<$($input: sealed::Input),+> sealed::Inputs for ($($input,)+) {
            fn columns(&self) -> Vec<Column<'_>> {
                vec![$(self.$position.column()),+]
            }
        }
    )+};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

/// Checked inputs, with their types erased.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    inputs: &'a dyn sealed::Inputs,
    pub len: usize,
    /// `None` only if `len` is zero.
    pub device: Option<&'a Device>,
}

impl<'a> Table<'a> {
    pub fn new(inputs: &'a dyn sealed::Inputs) -> Result<Self> {
        let columns = inputs.columns();
        let mut arrays =
            columns.iter().zip(NAMES).filter_map(|(column, name)| Some((column.array?, name)));
        let Some(((len, device), first)) = arrays.next() else {
            return Err(error!(
                Argument,
                "every input is a single value, so there is no length; pass an array among them"
            ));
        };
        for ((other_len, other_device), name) in arrays {
            let (name, first) = (&format!("input `{name}`"), &format!("input `{first}`"));
            require_len((name, other_len), (first, len))?;
            require_device((name, other_device), (first, device))?;
        }
        Ok(Self { inputs, len, device })
    }

    pub fn columns(&self) -> Vec<Column<'a>> {
        self.inputs.columns()
    }

    /// The inputs as a kernel's first arguments, followed by `rest`.
    pub fn args_with<'b>(&self, rest: impl IntoIterator<Item = Arg<'b>>) -> Vec<Arg<'b>>
    where
        'a: 'b,
    {
        self.columns().into_iter().map(|column| column.arg).chain(rest).collect()
    }

    /// Checks that `output` matches the inputs, element for element. It may be one of them.
    pub fn require_output<T>(&self, output: &Slice<T>) -> Result<()> {
        require_len(("the output", output.len()), ("the input", self.len))?;
        self.require_beside("the output", output)?;
        let target = output.region();
        self.require_none(|input| input.overlaps(target) && input.range() != target.range())
    }

    /// For a call that writes other positions than it reads.
    pub fn require_apart<T>(&self, name: &str, output: &Slice<T>) -> Result<()> {
        self.require_beside(name, output)?;
        self.require_none(|input| input.overlaps(output.region()))
    }

    /// Work-items would otherwise read what others are writing.
    fn require_none(&self, clashes: impl Fn(Region<'_>) -> bool) -> Result<()> {
        if self.columns().iter().any(|column| column.arg.region().is_some_and(&clashes)) {
            return Err(overlap());
        }
        Ok(())
    }

    pub fn require_beside<T>(&self, name: &str, other: &Slice<T>) -> Result<()> {
        require_device((name, other.device()), ("the input", self.device))
    }
}

pub(super) fn overlap() -> crate::Error {
    error!(
        Argument,
        "the output overlaps an input, whose elements it would overwrite before they are read; give the output memory of its own"
    )
}
