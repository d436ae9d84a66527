//! The macros that exist before the main file is read.
//!
//! They decide the types in users' bindings, so this set must not change. `docs/language.md`
//! lists it.

use std::f64::consts;

use super::Preprocessor;
use super::device::is_device_name;
use super::macros::{Binding, Kind};
use crate::device::DeviceMacros;
use crate::diagnostic::{excerpt, fault};
use crate::lexer::lex;
use crate::source::{Origin, Source};
use crate::symbol::sym;
use crate::{Diagnostic, Location};

/// What nearly every desktop device has.
const EXTENSIONS: &[&str] = &[
    "cl_khr_fp64",
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_3d_image_writes",
];

const EVERY_DEVICE: &[&str] = &[
    "CL_VERSION_1_0 100",
    "CL_VERSION_1_1 110",
    "CL_VERSION_1_2 120",
    "CL_VERSION_2_0 200",
    "CL_VERSION_3_0 300",
    "__STDC__ 1",
    "__STDC_HOSTED__ 1",
    "__STDC_VERSION__ 199901L",
    "__ENDIAN_LITTLE__ 1",
    "__LITTLE_ENDIAN__ 1",
    "__ORDER_LITTLE_ENDIAN__ 1234",
    "__ORDER_BIG_ENDIAN__ 4321",
    "__ORDER_PDP_ENDIAN__ 3412",
    "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__",
    "NULL ((void*)0)",
    "__kernel_exec(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(T)))",
    "kernel_exec(X, T) __kernel_exec(X, T)",
    "CHAR_BIT 8",
    "SCHAR_MAX 127",
    "SCHAR_MIN (-128)",
    "CHAR_MAX 127",
    "CHAR_MIN (-128)",
    "UCHAR_MAX 255",
    "SHRT_MAX 32767",
    "SHRT_MIN (-32768)",
    "USHRT_MAX 65535",
    "INT_MAX 2147483647",
    "INT_MIN (-2147483647 - 1)",
    "UINT_MAX 0xffffffff",
    "LONG_MAX 0x7fffffffffffffffL",
    "LONG_MIN (-0x7fffffffffffffffL - 1)",
    "ULONG_MAX 0xffffffffffffffffUL",
    "FLT_DIG 6",
    "FLT_MANT_DIG 24",
    "FLT_MAX_10_EXP 38",
    "FLT_MAX_EXP 128",
    "FLT_MIN_10_EXP (-37)",
    "FLT_MIN_EXP (-125)",
    "FLT_RADIX 2",
    "FLT_MAX 0x1.fffffep127f",
    "FLT_MIN 0x1p-126f",
    "FLT_EPSILON 0x1p-23f",
    "MAXFLOAT 0x1.fffffep127f",
    "HUGE_VALF (1.0f / 0.0f)",
    "INFINITY (1.0f / 0.0f)",
    "NAN (0.0f / 0.0f)",
];

const WITH_DOUBLE: &[&str] = &[
    "DBL_DIG 15",
    "DBL_MANT_DIG 53",
    "DBL_MAX_10_EXP 308",
    "DBL_MAX_EXP 1024",
    "DBL_MIN_10_EXP (-307)",
    "DBL_MIN_EXP (-1021)",
    "DBL_RADIX 2",
    "DBL_MAX 0x1.fffffffffffffp1023",
    "DBL_MIN 0x1p-1022",
    "DBL_EPSILON 0x1p-52",
    "HUGE_VAL (1.0 / 0.0)",
];

const MATHEMATICAL: &[(&str, f64)] = &[
    ("E", consts::E),
    ("LOG2E", consts::LOG2_E),
    ("LOG10E", consts::LOG10_E),
    ("LN2", consts::LN_2),
    ("LN10", consts::LN_10),
    ("PI", consts::PI),
    ("PI_2", consts::FRAC_PI_2),
    ("PI_4", consts::FRAC_PI_4),
    ("1_PI", consts::FRAC_1_PI),
    ("2_PI", consts::FRAC_2_PI),
    ("2_SQRTPI", consts::FRAC_2_SQRT_PI),
    ("SQRT2", consts::SQRT_2),
    ("SQRT1_2", consts::FRAC_1_SQRT_2),
];

const OPERATORS: &[(&str, Kind)] = &[
    ("__LINE__", Kind::Line),
    ("__FILE__", Kind::File),
    ("__COUNTER__", Kind::Counter),
    ("_Pragma", Kind::Pragma),
    ("defined", Kind::Defined),
    ("__has_include", Kind::HasInclude),
    ("__has_attribute", Kind::HasFeature),
    ("__has_builtin", Kind::HasFeature),
    ("__has_extension", Kind::HasFeature),
    ("__has_feature", Kind::HasFeature),
];

/// The fixed set, each as a name and its replacement.
fn fixed_definitions(standard: u32, has_double: bool) -> Vec<String> {
    let mut definitions = vec![
        format!("__OPENCL_VERSION__ {}", standard.max(120)),
        format!("__OPENCL_C_VERSION__ {standard}"),
    ];
    let with_double = WITH_DOUBLE.iter().filter(|_| has_double);
    definitions.extend(EVERY_DEVICE.iter().chain(with_double).map(|&text| text.to_owned()));
    for (name, value) in MATHEMATICAL {
        definitions.push(format!("M_{name}_F {value}f"));
        definitions.extend(has_double.then(|| format!("M_{name} {value}")));
    }
    let optional = [
        ("__IMAGE_SUPPORT__", true),
        ("__opencl_c_images", standard >= 200),
        ("__opencl_c_fp64", has_double && standard >= 300),
        ("__opencl_c_int64", true),
    ];
    let extensions = EXTENSIONS.iter().map(|&name| (name, has_double || name != "cl_khr_fp64"));
    let present = extensions.chain(optional).filter(|&(_, is_present)| is_present);
    definitions.extend(present.map(|(name, _)| format!("{name} 1")));
    definitions
}

impl Preprocessor<'_> {
    /// Puts the predefined macros, and then those of the options, ahead of the main file.
    pub(super) fn open_predefined(&mut self) {
        let built_in = self.built_in_text();
        let built_in = self.add_text(Origin::BuiltIn, "<built-in>", built_in);
        let defines = self.defines_text();
        let defines = self.add_text(Origin::Defines, "<defines>", defines);
        self.open_file(defines);
        self.open_file(built_in);
        let location = Location { file: built_in as u32, ..Location::default() };
        for &(name, kind) in OPERATORS {
            let (name, macros) = (self.names.intern(name), &mut self.out.macros);
            let id = macros.add(name, kind, location, macros.pieces.len());
            macros.bind(name, Binding { id, ..Binding::default() }, 0);
        }
    }

    /// The device's answers replace the fixed set, except for the values that the standard gives.
    fn built_in_text(&mut self) -> String {
        let device = self.options.device.as_ref();
        let has_double = device.is_none_or(|device| device.has_double);
        let (mut text, mut kept) = (String::new(), Vec::new());
        let definitions = fixed_definitions(self.options.standard.unwrap_or(120), has_double);
        for definition in &definitions {
            let name = definition.split([' ', '(']).next().unwrap_or_default();
            if self
                .device_answer(name)
                .is_none_or(|answer| answer.is_some() && !is_device_name(name))
            {
                text.extend(["#define ", definition, "\n"]);
                kept.push(name);
            }
        }
        for (name, value) in device.into_iter().flat_map(DeviceMacros::defined) {
            let line = format!("#define {name} {value}\n");
            let is_operator = OPERATORS.iter().any(|operator| operator.0 == name);
            if !is_operator && !kept.contains(&name) && self.define_fault(name, &line).is_none() {
                text += &line;
            }
        }
        text
    }

    fn add_text(&mut self, origin: Origin, name: &str, text: String) -> usize {
        let file = self.sources.len();
        let lexed = lex(&text, file as u32, self.names);
        self.sources.push(Source::new(origin, name.into(), text, lexed));
        file
    }

    fn defines_text(&mut self) -> String {
        let mut text = String::new();
        for (name, value) in &self.options.defines {
            let line = format!("#define {name} {value}\n");
            match self.define_fault(name, &line) {
                None => text.push_str(&line),
                Some(problem) => {
                    let message = format!("cannot define `{}`: {problem}", excerpt(name));
                    self.record(Diagnostic {
                        location: None,
                        ..fault(Location::default(), message, "")
                    });
                }
            }
        }
        text
    }

    /// Why a define would not be one `#define` line for that name.
    fn define_fault(&mut self, name: &str, line: &str) -> Option<&'static str> {
        let is_name = match &lex(name, 0, self.names).tokens[..] {
            [only] => only.is_identifier(),
            [first, open, .., close] => {
                first.is_identifier() && (open.text, close.text) == (sym::LPAREN, sym::RPAREN)
            }
            _ => false,
        };
        if !is_name {
            Some("a macro's name is made of letters, digits and `_`, and starts with no digit")
        } else if line[..line.len() - 1].contains(['\n', '\r', '\0']) {
            Some("its value must be one line of text")
        } else if line.trim_end().ends_with('\\') {
            Some("its value ends in a backslash")
        } else {
            let open_comment = lex(line, 0, self.names).open_comment;
            open_comment.map(|_| "its value opens a comment that never ends")
        }
    }
}
