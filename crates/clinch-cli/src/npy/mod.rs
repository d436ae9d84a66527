//! NumPy's `.npy` files.

mod dtype;
mod fit;
mod literal;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use clinch::dynamic::Type;
use dtype::describe;
pub use dtype::{describe_item, tuple};
use literal::Literal;

use crate::data::{Fault, Flat};
use crate::output::counted;

const MAGIC: &[u8] = b"\x93NUMPY";
const LONGEST_HEADER: usize = 1 << 20;

/// What a header says about an array.
#[derive(Clone)]
pub struct Header {
    pub shape: Vec<usize>,
    pub item: &'static Type,
}

/// A file's array.
pub struct Array {
    /// The file's name in backticks, for messages.
    pub name: String,
    pub header: Header,
    /// The items as the file lays them out, in C order and the host's byte order.
    data: Vec<u8>,
}

impl Header {
    /// The natural array for elements in this `shape`: a vector's lanes are one more dimension.
    pub fn of(element: &'static Type, shape: &[usize]) -> Self {
        let (sides, item) = element.sides();
        Self { shape: [shape, &sides].concat(), item }
    }

    /// Writes a file of packed items, in C order and the host's byte order.
    pub fn write(&self, out: &mut impl Write, packed: &[u8]) -> io::Result<()> {
        let (descr, shape) = (dtype::write(self.item), tuple(&self.shape));
        let text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}");
        let (version, length_bytes) = match (text.is_ascii(), text.len() < 65_000) {
            (true, true) => (1, 2),
            (true, false) => (2, 4),
            (false, _) => (3, 4),
        };
        let start = MAGIC.len() + 2 + length_bytes;
        let length = (start + text.len() + 1).next_multiple_of(64) - start;
        let padding = " ".repeat(length - text.len() - 1);
        out.write_all(&[MAGIC, &[version, 0], &length.to_le_bytes()[..length_bytes]].concat())?;
        out.write_all(format!("{text}{padding}\n").as_bytes())?;
        out.write_all(packed)
    }
}

impl Array {
    pub fn read(path: &Path) -> Result<Self, Fault> {
        let name = format!("`{}`", path.display());
        let unopened = |error: io::Error| match path.starts_with("~") {
            true => format!("{error}; shells do not expand `~` after `@`, so write `$HOME`"),
            false => error.to_string(),
        };
        let read = File::open(path).map_err(unopened).and_then(read_file);
        let (header, data) = read.map_err(|reason| format!("{name} cannot be read: {reason}"))?;
        Ok(Self { name, header, data })
    }
}

/// Up to `count` bytes. Memory is taken as they arrive, whatever a header claims.
fn take(file: &mut File, count: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = file.take(count as u64).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| error.to_string())
}

fn read_file(mut file: File) -> Result<(Header, Vec<u8>), String> {
    let (header, foreign, is_fortran) = interpret(&header_text(&mut file)?)?;
    let Header { shape, item } = &header;
    let wanted = shape.iter().fold(item.size, |bytes, &side| bytes.saturating_mul(side));
    if wanted == usize::MAX || item.size == usize::MAX {
        return Err(format!(
            "its header claims more bytes than there can be, in the shape {}",
            tuple(shape)
        ));
    }
    let mut data = take(&mut file, wanted)?;
    if data.len() < wanted {
        return Err(format!(
            "it is cut short: the shape {} needs {} of data, and it has {}",
            tuple(shape),
            counted(wanted, "byte"),
            data.len()
        ));
    }
    if !take(&mut file, 1)?.is_empty() {
        return Err(format!(
            "more follows its array of shape {}; save one array to a file",
            tuple(shape)
        ));
    }
    foreign.swap_bytes(&mut data);
    let data = match is_fortran {
        true => to_c_order(&data, shape, item.size),
        false => data,
    };
    Ok((header, data))
}

fn header_text(file: &mut File) -> Result<String, String> {
    let start = take(file, MAGIC.len())?;
    if start != MAGIC {
        return Err(match start.as_slice() {
            [] => "it is empty",
            [b'P', b'K', ..] => {
                "it is an archive such as `.npz`; write one array with `numpy.save`"
            }
            _ => "it is not a `.npy` file; write one with `numpy.save`",
        }
        .to_owned());
    }
    let mut exactly = |count| match take(file, count)? {
        bytes if bytes.len() == count => Ok(bytes),
        _ => Err("it is cut short within its header".to_owned()),
    };
    let version = exactly(2)?;
    let length = match version[..] {
        [1, 0] => exactly(2)?,
        [2 | 3, 0] => exactly(4)?,
        _ => {
            return Err(format!(
                "its format is version {}.{}, and only 1.0 to 3.0 are known",
                version[0], version[1]
            ));
        }
    };
    let length = length.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > LONGEST_HEADER {
        return Err(format!(
            "its header claims {length} bytes, and at most {LONGEST_HEADER} are read"
        ));
    }
    let bytes = exactly(length)?;
    Ok(match version[0] {
        3 => String::from_utf8_lossy(&bytes).into_owned(),
        _ => bytes.into_iter().map(char::from).collect(),
    })
}

/// The header, the numbers of an item that are in the other byte order, and whether the data is in Fortran order.
fn interpret(text: &str) -> Result<(Header, &'static Type, bool), String> {
    let Some(Literal::Dict(entries)) = literal::parse(text) else {
        return Err("its header is malformed".to_owned());
    };
    let entry = |wanted: &str| {
        let is_wanted = |key: &Literal| matches!(key, Literal::Text(key) if key == wanted);
        let found = entries.iter().rfind(|(key, _)| is_wanted(key));
        found.map(|(_, value)| value).ok_or(format!("its header has no `{wanted}`"))
    };
    let descr = entry("descr")?;
    let (item, foreign) = (dtype::read(descr, true)?, dtype::read(descr, false)?);
    if item.numbers() == 0 {
        return Err("its dtype holds no numbers".to_owned());
    }
    match (dtype::shape(entry("shape")?), entry("fortran_order")?) {
        (Some(shape), Literal::Truth(is_fortran)) => {
            Ok((Header { shape, item }, foreign, *is_fortran))
        }
        (None, _) => Err("its `shape` is malformed".to_owned()),
        _ => Err("its `fortran_order` is neither `True` nor `False`".to_owned()),
    }
}

fn to_c_order(data: &[u8], shape: &[usize], item_size: usize) -> Vec<u8> {
    let mut ordered = Vec::with_capacity(data.len());
    if !data.is_empty() {
        append_rows(&mut ordered, data, shape, item_size, item_size);
    }
    ordered
}

/// `stride` is the bytes between neighbours along `shape[0]`.
fn append_rows(out: &mut Vec<u8>, data: &[u8], shape: &[usize], stride: usize, item_size: usize) {
    let Some((&side, rest)) = shape.split_first() else {
        return out.extend_from_slice(&data[..item_size]);
    };
    for index in 0..side {
        append_rows(out, &data[index * stride..], rest, stride * side, item_size);
    }
}
