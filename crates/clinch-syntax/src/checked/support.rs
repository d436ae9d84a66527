//! The small functions that a rewritten kernel calls. Each is written only if it is used.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::arithmetic::type_name;
use super::function::STATE;
use super::types::keyword;
use super::{array_id, record};
use crate::tree::AddressSpace;
use crate::{BinaryOp, Scalar};

pub(super) const INLINE: &str = "inline __attribute__((always_inline))";

/// The rounds that a failed work-item may still make of loops that could go on for ever.
const SPINS: u32 = 1 << 14;

#[derive(Default)]
pub(super) struct Support {
    /// Each function's definition after those that it calls.
    text: String,
    defined: BTreeSet<String>,
    /// The state's fields beyond those that every kernel has.
    pub fields: Vec<String>,
    pub votes: bool,
    /// Whether a failed read reads the zeros before the record.
    pub reads_zeros: bool,
    /// These wait until all arrays are known.
    reaches: BTreeSet<AddressSpace>,
    finds: BTreeMap<(AddressSpace, Vec<usize>), String>,
}

/// An array that a pointer which lost its own may be into, as the support functions see it.
pub(super) struct Known {
    pub array: usize,
    pub space: AddressSpace,
    pub base: String,
    pub size: String,
    pub id: String,
}

/// Whether a pointer to `outer` can point into `space`.
fn covers(outer: AddressSpace, space: AddressSpace) -> bool {
    outer == space || outer == AddressSpace::Generic && space != AddressSpace::Constant
}

impl Support {
    fn define(&mut self, result: &str, name: &str, parameters: &str, body: &str) {
        if self.defined.insert(name.to_owned()) {
            let lines: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
            let _ = write!(self.text, "{INLINE} {result} {name}({parameters}) {{\n{lines}}}\n");
        }
    }

    fn fail(&mut self) {
        let body = "if (clinch->site) return false;
            clinch->site = site, clinch->at = at, clinch->extent = extent, clinch->array = array;
            return false;";
        self.define(
            "bool",
            "clinch_fail",
            &format!("{STATE}, uint site, ulong at, ulong extent, uint array"),
            body,
        );
    }

    /// `(clinch, site, index, length)`. It compares in 32 bits if the index has no more.
    ///
    /// A GPU overlaps the loads of a loop only if it has no branch, so there every index is kept
    /// until one fails. A CPU predicts the branch, and is faster with it.
    pub fn index(&mut self, index: Scalar, is_cpu: bool) -> String {
        let (test, field) = match index {
            Scalar::Int => ("(uint)index < (uint)min(length, 0x80000000UL)", "index"),
            Scalar::Uint => ("(index < (uint)length) | (length > UINT_MAX)", "index"),
            _ => ("(ulong)index < length", "at"),
        };
        let name = format!("clinch_has_{}", index.name());
        let note = match is_cpu {
            true => format!(
                "if (!is_inside && !clinch->site) clinch->site = site, clinch->{field} = index;"
            ),
            false => format!(
                "bool has_failed = clinch->site != 0;
                clinch->{field} = has_failed ? clinch->{field} : index;
                clinch->site = has_failed ? clinch->site : is_inside ? 0 : site;"
            ),
        };
        let body = format!("bool is_inside = {test};\n{note}\nreturn is_inside;");
        self.define(
            "bool",
            &name,
            &format!("{STATE}, uint site, {} index, ulong length", index.name()),
            &body,
        );
        name
    }

    /// `(clinch, site, base, offset, size, array, inner, bytes, align, is_write)`.
    pub fn reach(&mut self, space: AddressSpace) -> String {
        self.fail();
        self.reaches.insert(space);
        format!("clinch_reaches_{}", space.name())
    }

    /// `(clinch, address)`, which returns a pointer with bounds. It tries the `likely` arrays first.
    pub fn find(&mut self, space: AddressSpace, likely: Vec<usize>) -> String {
        let any = format!("clinch_find_{}", space.name());
        self.finds.entry((space, Vec::new())).or_insert(any);
        let field = format!("clinch_find_field_{}", self.finds.len());
        self.finds.entry((space, likely)).or_insert(field).clone()
    }

    /// Whether a pointer is looked up among the arrays of this space.
    pub fn looks_in(&self, space: AddressSpace) -> bool {
        self.finds.keys().any(|&(outer, _)| covers(outer, space))
    }

    pub fn wrapping(&mut self, op: BinaryOp, scalar: Scalar, lanes: Option<u8>) -> String {
        let verb = match op {
            BinaryOp::Add => "add",
            BinaryOp::Sub => "subtract",
            _ => "multiply",
        };
        let (ty, unsigned) =
            (type_name(scalar, lanes), type_name(Scalar::integer(scalar.size(), false), lanes));
        let (name, op) = (format!("clinch_{verb}_{ty}"), op.text());
        let body = match lanes {
            None => format!("return ({ty})(({unsigned})a {op} ({unsigned})b);"),
            Some(_) => format!("return as_{ty}(as_{unsigned}(a) {op} as_{unsigned}(b));"),
        };
        self.define(&ty, &name, &format!("{ty} a, {ty} b"), &body);
        name
    }

    /// `(a, b)`, after `clinch` and a site if it reports.
    pub fn division(
        &mut self,
        op: BinaryOp,
        scalar: Scalar,
        lanes: Option<u8>,
        reports: bool,
    ) -> String {
        let ty = type_name(scalar, lanes);
        let name =
            format!("clinch_{}_{ty}", if op == BinaryOp::Div { "divide" } else { "remainder" });
        let lowest = super::code::Code::integer(crate::arithmetic::range(scalar).0, scalar).at(0);
        let is_zero = format!("(b == ({ty})0)");
        let traps = match scalar.is_signed() {
            true => format!("({is_zero} | ((a == ({ty})({lowest})) & (b == ({ty})-1)))"),
            false => is_zero.clone(),
        };
        let (mut parameters, mut body) = (format!("{ty} a, {ty} b"), String::new());
        if reports {
            self.fail();
            let any = if lanes.is_some() { "any" } else { "" };
            parameters = format!("{STATE}, uint site, {parameters}");
            body = format!("if ({any}{traps}) clinch_fail(clinch, site, !{any}{is_zero}, 0, 0);\n");
        }
        let _ = write!(body, "return a {} ({traps} ? ({ty})1 : b);", op.text());
        self.define(&ty, &name, &parameters, &body);
        name
    }

    /// Converts to an integer of 32 or 64 bits as x86 does.
    pub fn truncation(&mut self, from: Scalar, to: Scalar) -> String {
        let (source, target) = (from.name(), to.name());
        let body = match to {
            Scalar::Int => "return fabs(x) < 0x1p31f ? (int)x : INT_MIN;".to_owned(),
            Scalar::Long => "return fabs(x) < 0x1p63f ? (long)x : LONG_MIN;".to_owned(),
            Scalar::Uint => format!("return {}(x);", self.truncation(from, Scalar::Long)),
            _ => format!(
                "return x >= 0x1p63f && x < 0x1p64f ? (ulong)x : (ulong){}(x);",
                self.truncation(from, Scalar::Long)
            ),
        };
        let name = format!("clinch_{source}_to_{target}");
        self.define(target, &name, &format!("{source} x"), &body);
        name
    }

    /// `(clinch, site, own)`. It ends with a barrier, since PoCL fails on loops that start with one.
    pub fn vote(&mut self, keeps_own: bool) -> &'static str {
        self.fail();
        self.votes = true;
        let body = format!(
            "if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) *clinch->ballot = own;
            barrier(CLK_LOCAL_MEM_FENCE);
            ulong first = *clinch->ballot;
            if (first != own) clinch_fail(clinch, site, 0, 0, 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            return {};",
            if keeps_own { "own" } else { "first" }
        );
        self.define("ulong", "clinch_vote", &format!("{STATE}, uint site, ulong own"), &body);
        "clinch_vote"
    }

    pub fn is_stuck(&mut self) -> &'static str {
        let body =
            format!("return clinch->site && (clinch->spins == {SPINS} || !++clinch->spins);");
        self.define("bool", "clinch_is_stuck", STATE, &body);
        "clinch_is_stuck"
    }

    /// `(count, stride, size)`: the bytes from a copy's first element to the end of its last.
    pub fn span(&mut self) -> &'static str {
        let body = "ulong last = (count - 1) * stride;
            return (count > 1 && (count | stride) >> 32) || last >> 48 ? ULONG_MAX : (last + 1) * size;";
        self.define("ulong", "clinch_span", "ulong count, ulong stride, ulong size", body);
        "clinch_span"
    }

    /// `(clinch, site, sampler mode, coordinate, size, axis)`.
    pub fn pixel(&mut self, is_float: bool) -> &'static str {
        self.fail();
        let parameters =
            |ty| format!("{STATE}, uint site, uint mode, {ty} at, ulong size, uint axis");
        // An integer has no meaning under a sampler that is normalized, as one that repeats is.
        let body =
            "return mode == 1 || (ulong)at < size || clinch_fail(clinch, site, at, size, axis);";
        self.define("bool", "clinch_has_pixel", &parameters("long"), body);
        if !is_float {
            return "clinch_has_pixel";
        }
        let body =
            "long whole = isnan(at) ? -1 : convert_int_sat(floor(mode & 2 ? at * size : at));
            return clinch_has_pixel(clinch, site, mode & 1, whole, size, axis);";
        self.define("bool", "clinch_has_point", &parameters("float"), body);
        "clinch_has_point"
    }

    /// What [`Hidden::sampler_mode`](super::Hidden::sampler_mode) is for a sampler's flags.
    pub fn sampler_mode(&mut self) -> &'static str {
        let body = "uint all = CLK_ADDRESS_CLAMP | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT;
            uint addressing = flags & all, is_normalized = (flags & CLK_NORMALIZED_COORDS_TRUE) != 0;
            bool repeats = addressing == CLK_ADDRESS_REPEAT || addressing == CLK_ADDRESS_MIRRORED_REPEAT;
            bool clamps = addressing == CLK_ADDRESS_CLAMP || addressing == CLK_ADDRESS_CLAMP_TO_EDGE;
            return (clamps || (repeats && is_normalized)) | is_normalized << 1;";
        self.define("uint", "clinch_sampler_mode", "uint flags", body);
        "clinch_sampler_mode"
    }

    /// `(clinch, record)`. It returns the site that the record held.
    pub fn report(&mut self) -> &'static str {
        use record::{
            ARRAY, AT, COUNT, DIMENSIONS, EXTENT, INDEX, SITE, WORK_ITEM, WORK_ITEM_HIGH,
        };
        let body = format!(
            "uint first = atomic_cmpxchg(record + {SITE}, 0u, clinch->site);
            if (first == 0 || first == clinch->site) atomic_inc(record + {COUNT});
            if (first != 0) return first;
            record[{AT}] = clinch->at, record[{AT} + 1] = clinch->at >> 32, record[{INDEX}] = clinch->index;
            record[{EXTENT}] = clinch->extent, record[{EXTENT} + 1] = clinch->extent >> 32;
            record[{ARRAY}] = clinch->array, record[{DIMENSIONS}] = get_work_dim();
            record[{WORK_ITEM}] = get_global_id(0), record[{WORK_ITEM_HIGH}] = (ulong)get_global_id(0) >> 32;
            record[{WORK_ITEM} + 1] = get_global_id(1), record[{WORK_ITEM} + 2] = get_global_id(2);
            return 0;"
        );
        self.define(
            "uint",
            "clinch_report",
            &format!("{STATE}, volatile global uint* record"),
            &body,
        );
        "clinch_report"
    }

    /// The state's type and every function. `tests_alignment` is whether a pointer can miss it.
    pub fn finish(
        mut self,
        known: &[Known],
        has_state: bool,
        tests_alignment: bool,
        has_allocations: bool,
    ) -> String {
        let finds = std::mem::take(&mut self.finds);
        for ((space, likely), name) in &finds {
            self.define_find(name, *space, likely, known, has_allocations);
        }
        for space in std::mem::take(&mut self.reaches) {
            let can_be_lost =
                finds.keys().any(|&(from, _)| covers(from, space) || covers(space, from));
            let known = can_be_lost.then_some(known);
            self.define_reach(space, known, tests_alignment, has_allocations);
        }
        if !has_state {
            return self.text;
        }
        let fields: String = self.fields.iter().map(|field| format!("    {field};\n")).collect();
        format!(
            "typedef struct {{\n    uint site, index, array, spins, result_array;\n    \
             ulong at, extent, result_offset, result_size;\n{fields}}} clinch_state;\n{}",
            self.text
        )
    }

    /// Runs `visit` on each array that a pointer to `space` may be into, as `start`, `size` and `id`.
    fn for_arrays(
        space: AddressSpace,
        known: &[Known],
        has_allocations: bool,
        visit: &str,
    ) -> String {
        let byte = format!("{}uchar*", keyword(space));
        let mut text = format!("{byte} start; ulong size; uint id;\n");
        for Known { base, size, id, .. } in known.iter().filter(|array| covers(space, array.space))
        {
            let _ = writeln!(text, "start = ({byte}){base}, size = {size}, id = {id}; {visit}");
        }
        if has_allocations && covers(space, AddressSpace::Global) {
            let _ = writeln!(
                text,
                "for (ulong i = 0; clinch->allocations && i < clinch->allocations[0]; i++) {{
                start = ({byte})(global uchar*)(uintptr_t)clinch->allocations[2 * i + 1];
                size = clinch->allocations[2 * i + 2], id = 0; {visit} }}"
            );
        }
        text
    }

    fn define_find(
        &mut self,
        name: &str,
        space: AddressSpace,
        likely: &[usize],
        known: &[Known],
        has_allocations: bool,
    ) {
        let (byte, lost) = (format!("{}uchar*", keyword(space)), array_id::LOST);
        let mut body =
            "clinch->result_offset = clinch->result_size = clinch->result_array = 0;\n".to_owned();
        if likely.is_empty() {
            // The array with the most room after the address. It only names the fault: see `define_reach`.
            let visit = format!(
                "offset = (uintptr_t)address - (uintptr_t)start; \
                 if (start && offset <= size && size - offset >= room) room = size - offset, base = start, \
                 clinch->result_offset = offset, clinch->result_size = size, clinch->result_array = id | {lost};"
            );
            let arrays = Self::for_arrays(space, known, has_allocations, &visit);
            let _ = write!(
                body,
                "if (address) clinch->result_array = {lost};\n{byte} base = address; ulong offset, room = 0;\n{arrays}return base;"
            );
        } else {
            for Known { base, size, id, .. } in
                known.iter().filter(|array| likely.contains(&array.array))
            {
                let _ = writeln!(
                    body,
                    "if (address == {base} && {size} >= clinch->result_size) clinch->result_size = {size}, clinch->result_array = {id};"
                );
            }
            let _ = write!(
                body,
                "return clinch->result_array ? address : clinch_find_{}(clinch, address);",
                space.name()
            );
        }
        self.define(&byte, name, &format!("{STATE}, {byte} address"), &body);
    }

    /// A pointer that lost its array may be anywhere in any of the `known` ones.
    fn define_reach(
        &mut self,
        space: AddressSpace,
        known: Option<&[Known]>,
        tests_alignment: bool,
        has_allocations: bool,
    ) {
        let (read_only, lost) = (array_id::READ_ONLY, array_id::LOST);
        let fits = |at, size, id| {
            format!(
                "{size} >= bytes && {at} <= {size} - bytes && !(is_write && {id} & {read_only})"
            )
        };
        let mut body = format!(
            "ulong at = offset + inner;\nbool is_inside = {};\n",
            fits("at", "length", "array")
        );
        if let Some(known) = known {
            let visit = format!(
                "is_inside |= {};",
                fits("(uintptr_t)base + at - (uintptr_t)start", "size", "id")
            );
            let arrays = Self::for_arrays(space, known, has_allocations, &visit);
            let _ = writeln!(body, "if (!is_inside && array & {lost}) {{\n{arrays}}}");
        }
        if tests_alignment {
            body += "is_inside &= (((uintptr_t)base + offset) & (align - 1)) == 0;\n";
        }
        body += "return is_inside || clinch_fail(clinch, site, at, length, array);";
        let parameters = format!(
            "{STATE}, uint site, {}uchar* base, ulong offset, ulong length, uint array, ulong inner, ulong bytes, uint align, bool is_write",
            keyword(space)
        );
        self.define("bool", &format!("clinch_reaches_{}", space.name()), &parameters, &body);
    }
}
