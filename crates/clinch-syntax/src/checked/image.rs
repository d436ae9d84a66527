//! Tests the coordinates of a pixel, unless a sampler gives every coordinate a meaning.

use super::builtin::Guarded;
use super::code::{ASSIGN, Code};
use super::writer::Writer;
use super::{Hidden, SiteKind};
use crate::BinaryOp;
use crate::tree::{ExprId, ExprKind, Node, TyKind};

impl Writer<'_> {
    /// A read or a write of an image. `None` if it needs no test.
    pub fn pixel(&mut self, call: ExprId, arguments: &[ExprId], is_write: bool) -> Option<Guarded> {
        let (tree, &image) = (self.tree, arguments.first()?);
        let location = tree[call].location;
        let is_sampled = !is_write && arguments.len() > 2;
        let kind = match tree.kind_of(image) {
            TyKind::Opaque(name) => name.rsplit(' ').next().unwrap_or_default(),
            _ => "",
        };
        let queries: &[&str] = match kind {
            _ if arguments.len() > 3 => &[],
            "image1d_t" | "image1d_buffer_t" => &["width"],
            "image1d_array_t" => &["width", "array_size"],
            "image2d_t" | "image2d_depth_t" => &["width", "height"],
            "image2d_array_t" | "image2d_array_depth_t" => &["width", "height", "array_size"],
            "image3d_t" => &["width", "height", "depth"],
            _ => &[],
        };
        if queries.is_empty() {
            self.refuse(
                "clinch cannot check this kind of image access",
                location,
                "load the kernel unchecked",
            );
        }
        // Many programs sample outside an image with no addressing mode, and every driver bears it.
        if is_sampled && (self.options.is_foreign || self.always_confines(arguments[1])) {
            return None;
        }
        let mut guarded = Guarded::default();
        guarded.arguments =
            arguments.iter().map(|&argument| self.once(argument, &mut guarded.steps)).collect();
        let at = if is_sampled { 2 } else { 1 };
        let (scalar, lanes) = self.number(tree[*arguments.get(at)?].ty)?;
        let mode =
            if is_sampled { self.sampler_mode(arguments[1]).at(ASSIGN) } else { "0".to_owned() };
        let site = self.site(SiteKind::Pixel { is_write }, location, self.subject(image));
        let (test, image) =
            (self.support.pixel(scalar.is_float()), guarded.arguments[0].clone().at(ASSIGN));
        // A sampler always clamps the layer.
        for (axis, query) in
            queries.iter().enumerate().filter(|(_, query)| !is_sampled || **query != "array_size")
        {
            let lane = if lanes.is_some() { format!(".s{axis}") } else { String::new() };
            let coordinate = guarded.arguments[at].clone().suffix(&lane).at(ASSIGN);
            let size = match self.is_buffer_image(tree[arguments[0]].ty) {
                true => self.sampler_mode(arguments[0]).at(ASSIGN),
                false => format!("get_image_{query}({image})"),
            };
            guarded
                .guards
                .push(format!("{test}(clinch, {site}, {mode}, {coordinate}, {size}, {axis})"));
        }
        Some(guarded)
    }

    /// What a sampler was made from: the variable of a parameter, or a constant.
    fn sampler_origin(&self, mut sampler: ExprId) -> ExprId {
        // The count ends a variable that is its own initializer.
        for _ in 0..64 {
            sampler = match self.tree[sampler].kind {
                ExprKind::Implicit(_, inner) | ExprKind::Cast(_, inner) => inner,
                ExprKind::Variable(id) if !self.survey.assigned.contains(&id) => {
                    self.tree[id].init.unwrap_or(sampler)
                }
                _ => break,
            };
        }
        sampler
    }

    fn always_confines(&self, sampler: ExprId) -> bool {
        let (mut clamps, origin) = (false, self.sampler_origin(sampler));
        let is_flags = self.tree.descendants(Node::Expr(origin)).all(|node| match node {
            Node::Expr(expr) => match self.tree[expr].kind {
                ExprKind::Constant(name, _) => {
                    clamps |= self.unit.names.text(name).starts_with("CLK_ADDRESS_CLAMP");
                    true
                }
                ref kind => matches!(kind, ExprKind::Binary(BinaryOp::BitOr, ..)),
            },
            Node::Stmt(_) => false,
        });
        is_flags && clamps
    }

    /// [`Hidden::sampler_mode`] of a sampler, or 0 where it is not known. Of a buffer's image, its width.
    pub fn sampler_mode(&mut self, sampler: ExprId) -> Code {
        let (tree, origin) = (self.tree, self.sampler_origin(sampler));
        match tree[origin].kind {
            ExprKind::Variable(id) if self.survey.assigned.contains(&id) => Code::atom("0"),
            ExprKind::Variable(id) => Code::atom(match self.slots.named_by(self.unit, origin) {
                Some(slot) if self.is_sampler(tree[id].ty) => {
                    self.hidden_name(Hidden::SamplerMode(slot))
                }
                Some(slot) if self.is_buffer_image(tree[id].ty) => {
                    self.hidden_name(Hidden::Size(slot))
                }
                _ => self.frame.sampler_modes.get(&id).cloned().unwrap_or_else(|| "0".to_owned()),
            }),
            _ if matches!(tree.kind_of(origin), TyKind::Scalar(_)) => {
                Code::call(self.support.sampler_mode(), [self.value(origin)])
            }
            _ => Code::atom("0"),
        }
    }
}
