//! Descriptions of types, which the Python side turns into dtypes and back.

use clinch::dynamic::{self, Scalar, Shape};
use pyo3::prelude::*;

const SCALARS: [(Scalar, &str); 12] = [
    (Scalar::Bool, "bool"),
    (Scalar::Char, "int8"),
    (Scalar::Uchar, "uint8"),
    (Scalar::Short, "int16"),
    (Scalar::Ushort, "uint16"),
    (Scalar::Int, "int32"),
    (Scalar::Uint, "uint32"),
    (Scalar::Long, "int64"),
    (Scalar::Ulong, "uint64"),
    (Scalar::Half, "float16"),
    (Scalar::Float, "float32"),
    (Scalar::Double, "float64"),
];

fn numpy_name(scalar: Scalar) -> &'static str {
    SCALARS.iter().find(|(each, _)| *each == scalar).map_or("void", |(_, name)| name)
}

pub fn use_elements(ty: &dynamic::Type) -> String {
    let rows_of = |lane: &dynamic::Type| match lane.shape {
        Shape::Scalar(scalar) => Some(format!(
            "Use an array of `np.{}` with the shape `(n, {})`",
            numpy_name(scalar),
            ty.size / lane.size
        )),
        _ => None,
    };
    let advice = match ty.shape {
        Shape::Scalar(scalar) => Some(format!(
            "Make it with `dtype=np.{0}`, or convert it with `astype(np.{0})`",
            numpy_name(scalar)
        )),
        Shape::Enum(repr, _) => Some(use_elements(repr)),
        Shape::Vector(lane, _) => rows_of(dynamic::Type::scalar(lane)),
        Shape::Array(lane, _) => rows_of(lane),
        _ => None,
    };
    advice.unwrap_or_else(|| {
        let name = ty.name.rsplit(' ').next().unwrap_or_default();
        format!("Make it with `dtype=program.types.{name}`, to which `clinch.array` converts")
    })
}

#[pyclass(frozen, module = "clinch._native")]
pub struct Type(pub &'static dynamic::Type);

#[pymethods]
impl Type {
    #[staticmethod]
    fn number(dtype_name: &str) -> Option<Self> {
        let (scalar, _) = SCALARS.iter().find(|(_, name)| *name == dtype_name)?;
        Some(Self(dynamic::Type::scalar(*scalar)))
    }

    #[staticmethod]
    fn record(name: &str, size: usize, fields: Vec<(String, usize, PyRef<'_, Self>)>) -> Self {
        let fields = fields.iter().map(|(name, offset, ty)| (name.as_str(), *offset, ty.0));
        Self(dynamic::Type::structure(name, size, fields))
    }

    fn repeated(&self, len: usize) -> Self {
        Self(dynamic::Type::array(self.0, len))
    }

    #[getter]
    fn name(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn size(&self) -> usize {
        self.0.size
    }

    #[getter]
    fn kind(&self) -> &'static str {
        match self.0.shape {
            Shape::Scalar(_) | Shape::Enum(..) => "number",
            Shape::Vector(..) => "vector",
            Shape::Array(..) => "array",
            Shape::Struct(_) | Shape::Union(_) => "struct",
            Shape::Void => "void",
            _ => "opaque",
        }
    }

    #[getter]
    fn dtype_name(&self) -> &'static str {
        match self.0.shape {
            Shape::Scalar(scalar) => numpy_name(scalar),
            Shape::Enum(repr, _) => Self(repr).dtype_name(),
            _ => "void",
        }
    }

    #[getter]
    fn items(&self) -> (Self, usize) {
        match self.0.shape {
            Shape::Vector(lane, lanes) => (Self(dynamic::Type::scalar(lane)), lanes.into()),
            Shape::Array(element, len) => (Self(element), len),
            _ => (Self(self.0), 1),
        }
    }

    #[getter]
    fn fields(&self) -> Vec<(&'static str, usize, Self)> {
        self.0.fields().iter().map(|field| (field.name, field.offset, Self(field.ty))).collect()
    }

    fn stands_for(&self, wanted: &Self) -> bool {
        self.0.stands_for(wanted.0)
    }

    /// How to get an array of it.
    fn advice(&self) -> String {
        use_elements(self.0)
    }
}
