//! The public calls. Each is written once, and becomes a function and a method of `Algorithms`.

/// In each body, the name before the parameters is the `Algorithms` to use.
macro_rules! calls {
    (safe $with:ident: $($rest:tt)+) => {
        calls!(@each [] [] $with: $($rest)+);
    };
    (unsafe $with:ident: $($rest:tt)+) => {
        calls!(
            @each [unsafe]
            [
                ""
                "# Safety"
                "Your OpenCL C runs as part of a kernel. It must have defined behaviour for every \
                 element, as the kernels given to [`Program::build`](crate::Program::build) must."
            ]
            $with: $($rest)+
        );
    };
    (@each $safety:tt $notes:tt $with:ident: $(
        $(#[$doc:meta])+
        fn $name:ident<$($generic:ident: $bound:path),*>(
            $($parameter:ident: $type:ty),+ $(,)?
        ) -> $result:ty
        $body:block
    )+) => {$(
        calls!(
            @one $safety $notes $with [$(#[$doc])+] $name [$($generic: $bound),*]
            [$($parameter: $type),+] ($result) $body
        );
    )+};
    (
        @one [$($unsafe:tt)?] [$($note:literal)*] $with:ident [$($doc:tt)+] $name:ident
        [$($generics:tt)*] [$($parameter:ident: $type:ty),+] ($result:ty) $body:block
    ) => {
        $($doc)+
        $(#[doc = $note])*
        pub $($unsafe)? fn $name<$($generics)*>($($parameter: $type),+) -> $result {
            let with = $crate::algo::Algorithms::new();
            // SAFETY: the method asks of its caller what this function does.
            $($unsafe)? { with.$name($($parameter),+) }
        }

        impl $crate::algo::Algorithms {
            #[doc = concat!(
                "As [`", stringify!($name), "`](crate::algo::", stringify!($name), "())."
            )]
            $(#[doc = $note])*
            pub $($unsafe)? fn $name<$($generics)*>(&self, $($parameter: $type),+) -> $result {
                let $with = self;
                super::naming_errors(stringify!($name), || $body)
            }
        }
    };
}

pub(super) fn naming_errors<R>(
    name: &str,
    call: impl FnOnce() -> crate::Result<R>,
) -> crate::Result<R> {
    call().map_err(|error| error.context(format_args!("`algo::{name}`")))
}

mod arrange;
mod reduce;
mod scan;
mod segments;

pub use arrange::*;
pub use reduce::*;
pub use scan::*;
pub use segments::*;
