//! Writes an asynchronous copy as a loop that the group shares, and the wait for it as a barrier.
//! No driver's own copy is trusted, and an event is only a number.

use super::SiteKind;
use super::code::{ASSIGN, Code, UNARY};
use super::place::Use;
use super::pointer::Pointer;
use super::statement::{Lines, indent};
use super::track::Event;
use super::writer::Writer;
use crate::tree::{AddressSpace, ExprId};

const FENCES: &str = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

impl Writer<'_> {
    pub fn copy(
        &mut self,
        call: ExprId,
        [to, from, count, event]: [ExprId; 4],
        stride: Option<ExprId>,
    ) -> Code {
        let (mut steps, location) = (Vec::new(), self.tree[call].location);
        let (element, size) = self.element_behind(to);
        let sides = [(to, Use::Write), (from, Use::Read)]
            .map(|(side, usage)| (side, self.pointer(side, &mut steps), usage));
        let count = self.once(count, &mut steps).at(UNARY);
        let stride =
            stride.map_or_else(|| "1".to_owned(), |stride| self.once(stride, &mut steps).at(UNARY));
        let event = self.once(event, &mut steps).at(UNARY);

        let (mut guards, mut touches, mut elements) =
            (vec![format!("{count} != 0")], Vec::new(), Vec::new());
        let mut written = String::new();
        for (side, pointer, usage) in &sides {
            let stride = if pointer.space == AddressSpace::Local { "1" } else { &stride };
            let bytes = format!("{}({count}, {stride}, {size})", self.support.span());
            if !self.is_proved_call(call) {
                guards.push(self.span([call, *side], pointer, &bytes, size, *usage));
            }
            let own = pointer.clone().plus(&format!("clinch_at * {stride} * {size}"));
            if usage.is_write() {
                // The gaps of a strided copy may be used meanwhile.
                written = format!("({stride} == 1 ? {bytes} : {size})");
            }
            touches.extend(self.touch_through(
                &own,
                Event { ty: element, usage: *usage, location, value: None, mark: None },
                size,
            ));
            elements.push(self.address_of(&own, element).prefix("*").at(UNARY));
        }
        let mut lines: Lines = vec![
            format!("if ({}) {{", guards.join(" && ")),
            "size_t clinch_items = get_local_size(0) * get_local_size(1) * get_local_size(2);".to_owned(),
            "ulong clinch_at = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);".to_owned(),
        ];
        if self.finds_races() {
            // A copy is not ordered after a work-item's own access, so another moves that element.
            lines.push("clinch_at = (clinch_at + 1) % clinch_items;".to_owned());
        }
        lines.push(format!("for (; clinch_at < {count}; clinch_at += clinch_items) {{"));
        lines.extend(touches.into_iter().map(|touch| touch + ";"));
        lines.extend([elements.join(" = ") + ";", "}".to_owned(), "}".to_owned()]);
        lines.push(
            self.start_copy(call, sides.each_ref().map(|side| &side.1), &event, &written) + ";",
        );
        Code::atom(format!("({{\n{}}})", indent(&lines))).after(steps)
    }

    /// The copy's event. It is noted as under way, if unset memory is looked for.
    fn start_copy(
        &mut self,
        call: ExprId,
        [to, from]: [&Pointer; 2],
        event: &str,
        bytes: &str,
    ) -> String {
        if !self.finds_unset() {
            return "1u".to_owned();
        }
        let site = self.site(SiteKind::NoWait, self.tree[call].location, None);
        let local = if to.space == AddressSpace::Local { &to.array } else { &from.array };
        let (copy, Pointer { array, offset, .. }) =
            (format!("clinch->copies[{}]", self.copies), to);
        self.copies += 1;
        format!(
            "{copy}.site = {site}, {copy}.array = {array}, {copy}.local_array = {local}, {copy}.start = {offset}, \
             {copy}.end = {copy}.start + {bytes}, {copy}.event = {event} ? {event} : ++clinch->events"
        )
    }

    pub fn wait(&mut self, call: ExprId, count: ExprId, events: ExprId) -> Code {
        let mut steps = Vec::new();
        if self.finds_unset() {
            let (count, (element, size)) =
                (self.once(count, &mut steps).at(UNARY), self.element_behind(events));
            let own = self.pointer(events, &mut steps).plus(&format!("(ulong)clinch_at * {size}"));
            let guard = self.span([call, events], &own, &size.to_string(), size, Use::Read);
            let event = self.address_of(&own, element).prefix("*").at(ASSIGN);
            steps.push(format!(
                "({{ for (int clinch_at = 0; clinch_at < {count} && {guard}; clinch_at++) clinch_wait(clinch, {event}); }})"
            ));
        } else {
            steps = self.effects_only(&[count, events]);
        }
        let barrier = Code::atom(format!("barrier({FENCES})")).after(steps);
        match self.finds_races() {
            true => self
                .after_barrier(call, Code::new(FENCES, ASSIGN), true)
                .after(barrier.into_steps()),
            false => barrier,
        }
    }
}
