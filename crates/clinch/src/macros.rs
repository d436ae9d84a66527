//! The macros, documented here so that their examples can use the library.

/// Generates a module of typed bindings from an OpenCL C file.
///
/// The file is read when your crate is compiled, which needs no driver or C compiler, and is
/// embedded in your program with its headers. Editing any of them rebuilds the crate. A fault in
/// them is a compile error that shows the line.
///
/// ```c
#[doc = include_str!("../examples/kernels/shift.cl")]
/// ```
/// ```
/// use clinch::{Buffer, Device};
///
/// clinch::kernels!(mod shift = "examples/kernels/shift.cl");
///
/// let device = Device::best()?;
/// let shift = shift::load_checked(&device)?;
///
/// let src = Buffer::from_slice(&device, &[1, 2, 3, 4])?;
/// let mut result = Buffer::<f32>::zeroed(&device, 4)?;
/// shift.subtract(4, &src, 100, &mut result)?;
/// assert_eq!(result.to_vec()?, [-99.0, -98.0, -97.0, -96.0]);
/// # Ok::<(), clinch::Error>(())
/// ```
///
/// # Syntax
///
/// ```text
/// kernels!([attributes] [visibility] mod name = "path" [, option(entry, ..)]..);
/// ```
///
/// Paths are relative to the folder of your crate's `Cargo.toml`. Where a path or other text is
/// expected, `concat!` and `env!` work too, as in `concat!(env!("OUT_DIR"), "/generated.cl")`.
/// Options may come in any order, and more than once. Generated code names this crate `::clinch`:
/// if you rename the dependency, add `extern crate new_name as clinch;` to your crate's root.
///
/// | Option | Meaning |
/// |---|---|
/// | `define("REAL" = "double", "TILE" = 16, "FAST")` | Defines macros, as `-D` does |
/// | `include("kernels/common")` | Adds folders to search for headers, as `-I` does |
/// | `use(Atom = crate::Atom)` | Uses your type in place of a generated one |
/// | `contract(scale = "len(x) >= n")` | Adds a condition to check before each launch of a kernel |
/// | `standard("CL2.0")` | Sets the language version: `CL1.2`, the default, `CL2.0` or `CL3.0` |
/// | `generic("REAL" = ["float", "double"])` | Makes the module [generic](#generic-modules) over a macro that names a type |
///
/// # What the module holds
///
/// - `fn load_checked(&Device) -> Result<Kernels>` builds the source for a device, whose compiler
///   confirms every signature and layout. No launch through the result can leave its memory.
/// - `unsafe fn load` builds the kernels to run as they are written. You promise that *every launch
///   through the result that passes clinch's checks stays in bounds, is aligned, and writes nothing
///   through `const`*.
/// - `load_checked_with` and `load_with` add [options](crate::BuildOptions). Contracts
///   follow the new macro values; a changed signature or layout is an error. Rust constants keep
///   the values that they were generated with.
/// - `Kernels` has one method for each kernel, and `on(&Queue)`, which gives the same kernels on
///   another queue. It is `Clone`, `Debug`, `Send`, `Sync` and `AsRef<Program>`.
/// - A type for each struct, union and enum, and an alias for each typedef that has a Rust form.
/// - A constant for each macro whose value is a number, with the type that C gives it, and for
///   each constant of an enum without a name. A macro whose value depends on the device gets none.
///
/// Comments in the source become the items' documentation. Each method's also lists what is checked
/// before a launch, and which pointers rest on your promise.
///
/// A kernel that cannot be called from the host, such as one that takes a pipe, does not affect the
/// others. Only a call to it is a compile error, which gives the reason.
///
/// # Arguments
///
/// A method takes the launch's shape (`n`, `[x, y]`, `[x, y, z]` or a [`Launch`](crate::Launch)),
/// then the kernel's parameters. It returns when the launch is queued.
///
/// | Kernel parameter | Rust argument |
/// |---|---|
/// | `char`, `uchar` … `long`, `ulong` | `i8`, `u8` … `i64`, `u64` |
/// | `half`, `float`, `double` | [`half::f16`], `f32`, `f64` |
/// | `float3`, `uchar16` … | [`Float3`](crate::types::Float3), [`Uchar16`](crate::types::Uchar16) … |
/// | a struct, union or enum | the generated type |
/// | `global const T*`, `constant T*` | `&`[`Slice<T>`](crate::Slice): `&buffer`, `&memory`, `&view` |
/// | `global T*` | `&mut Slice<T>` |
/// | `local T*` | [`Local<T>`](crate::Local) |
/// | `global float (*)[4]` | `&mut Slice<[f32; 4]>` |
/// | `global void*` | `&mut Slice<T>` for any [`Pod`](bytemuck::Pod) `T` |
/// | `read_only image2d_t` … | `&`[`Image2d<P>`](crate::Image2d) … for any [`Pixel`](crate::Pixel) `P` |
/// | `write_only image2d_t`, `read_write image2d_t` … | `&mut Image2d<P>` … |
/// | `sampler_t` | `&`[`Sampler`](crate::Sampler) |
/// | a struct with pointers, or a pointer to one | `&mut` the generated bundle |
///
/// # Structs
///
/// A struct has the device's size, alignment and offsets, and public fields. Make one with `new`,
/// which takes the fields in order, or with `..Default::default()`. Its padding is zeroed, and
/// ignored by `==` and `Debug`.
///
/// ```
/// clinch::kernels!(mod particles = "examples/kernels/particles.cl");
/// use particles::Particle;
///
/// let a = Particle::new(7, [1.0, 2.0, 3.0].into(), [0.0; 3].into());
/// let b = Particle { id: 7, position: [1.0, 2.0, 3.0].into(), ..Default::default() };
/// assert_eq!(a, b);
/// assert_eq!(std::mem::offset_of!(Particle, position), 16);
/// ```
///
/// - A member `x` of a union or of a packed struct is read with `x()` and written with `set_x(..)`.
///   A union is made with `from_x(..)`.
/// - The members of an anonymous struct or union belong to its parent, as in C.
/// - An enum is a newtype over its integer, with a constant for each name, because a device may
///   write any value. `bool` is [`Bool`](crate::types::Bool) for the same reason.
/// - A type over 256 KiB has `boxed()` in place of `new` and `Default`, so that it is never built
///   on the stack.
///
/// # Bundles
///
/// A struct that holds pointers is a bundle. A `const` pointer is a [`View`](crate::View), any other
/// a [`ViewMut`](crate::ViewMut), and a `local` one a [`Local`](crate::Local). `void*` points to
/// `u8`. It has no padding fields:
///
/// ```text
/// typedef struct { global const uint* ids; global float* values; uint n; } Lists;
///
/// let mut lists = Lists { ids: ids.view(), values: values.view_mut(), n };
/// kernels.scale(n as usize, &mut lists, 2.0)?;
/// ```
///
/// # Generic modules
///
/// With `generic` the file is read once for each type. The module gets a trait that is named after
/// the macro and implies [`Primitive`](crate::types::Primitive). `Kernels`, the `load` functions and
/// each struct or typedef that depends on the macro take a type parameter, and a constant that does
/// belongs to the trait. Loading for a type that the device lacks is an error of the kind `Unsupported`.
///
/// ```c
#[doc = include_str!("../examples/kernels/waves.cl")]
/// ```
/// ```
/// use clinch::{Buffer, Device};
///
/// clinch::kernels!(mod waves = "examples/kernels/waves.cl", generic("REAL" = ["float", "double"]));
///
/// fn damped<T: waves::Real>(device: &Device, heights: &[T]) -> clinch::Result<Vec<T>> {
///     let k: waves::Kernels<T> = waves::load_checked(device)?;
///     let mut buffer = Buffer::from_slice(device, heights)?;
///     k.damp(heights.len(), &mut buffer, waves::Params::new(2, T::nearest_to(0.5)))?;
///     buffer.to_vec()
/// }
///
/// fn main() -> clinch::Result<()> {
///     assert_eq!(damped(&Device::best()?, &[4.0_f32, 8.0])?, [1.0, 2.0]);
///     Ok(())
/// }
/// ```
///
/// # Sharing a type
///
/// Two modules that include one header generate two Rust types. `use` makes one take the other's,
/// or a struct of your own that [derives `Element`](macro@crate::Element), `Debug` and `PartialEq`.
/// A size, offset or field type that differs is a compile error. The path is resolved from the
/// module that calls `kernels!`, so it cannot name an item that is local to a function.
///
/// ```
/// clinch::kernels!(mod first = "examples/kernels/particles.cl");
/// clinch::kernels!(mod second = "examples/kernels/particles.cl", use(Particle = first::Particle));
///
/// fn main() {
///     let _: first::Particle = second::Particle::default();
/// }
/// ```
///
/// # Names
///
/// Items keep their C names. A struct, union or enum goes by its first typedef, else by its tag,
/// else as `Parent_field`. A Rust keyword becomes raw (`r#type`), and a character that Rust forbids,
/// such as `$`, becomes `_`. A name gains `_` until it is free if it is:
///
/// - `self`, `Self`, `super`, `crate` or `_`;
/// - a kernel named `on`, `into` or `try_into`;
/// - a type named `Kernels`, `load` or `load_with`, or like a Rust primitive;
/// - a constant named `load` or `load_with`, or like an enum;
/// - an accessor named `new`, `boxed`, `into` or `try_into`;
/// - a tag that is also another type's typedef name.
///
/// A name that can stay as it is never yields to one that had to change. A kernel named `clone`
/// keeps its name; `Clone::clone(&kernels)` still clones.
pub use clinch_macros::kernels;

/// Describes a struct of your own, so that clinch can compare it with a kernel's.
///
/// The struct must be [`Pod`](bytemuck::Pod), and each field an [`Element`](trait@crate::Element).
/// Fields that lie in the padding of the kernel's struct are ignored. A `repr(transparent)` struct
/// stands for its field.
///
/// ```
/// use clinch::bytemuck::{Pod, Zeroable};
/// use clinch::types::Float4;
///
/// // typedef struct { int id; float4 position; } Body;
/// #[derive(Clone, Copy, Pod, Zeroable, clinch::Element)]
/// #[bytemuck(crate = "clinch::bytemuck")]
/// #[repr(C)]
/// struct Body {
///     id: i32,
///     padding: [u8; 12],
///     position: Float4,
/// }
/// ```
pub use clinch_macros::Element;
