//! The `VALUE` of a `NAME=VALUE`, before any type is known.

use std::ffi::OsStr;
use std::path::Path;

use clap_lex::OsStrExt;
use clinch::dynamic::{Scalar, Type};

use crate::data::{self, Fault};
use crate::output::excerpt;

pub enum Value<'a> {
    /// A number, or an enum's constant.
    Word(&'a str),
    List(Vec<&'a str>),
    File(&'a Path),
    Zeros(&'a str),
    Local(&'a str),
    Sampler(&'a str),
}

impl<'a> Value<'a> {
    pub fn parse(text: &'a OsStr) -> Result<Self, Fault> {
        if let Some(path) = text.strip_prefix("@") {
            return Ok(Self::File(Path::new(path)));
        }
        let text = text.to_str().ok_or("its value is not valid UTF-8")?.trim();
        let Some(list) = text.strip_prefix('[') else {
            return Ok(match text.split_once(':') {
                Some(("zeros", count)) => Self::Zeros(count),
                Some(("local", count)) => Self::Local(count),
                Some(("sampler", settings)) => Self::Sampler(settings),
                _ => Self::Word(text),
            });
        };
        let list = list
            .strip_suffix(']')
            .ok_or("its list has no closing `]`; put quotes around a list with spaces")?;
        if list.contains(['[', ']', '(', ')', '{', '}']) {
            return Err("its list is nested; write all the numbers in one flat list".to_owned());
        }
        let mut words: Vec<&str> = list.split(',').map(str::trim).collect();
        words.pop_if(|last| last.is_empty());
        Ok(Self::List(words))
    }

    /// Says that it is the wrong kind of value, and what to give instead.
    pub fn refuse(&self, instead: &str) -> Fault {
        let given = match self {
            Self::Word("") => "nothing".to_owned(),
            Self::Word(word) => format!("`{}`", excerpt(word)),
            Self::List(_) => "a list".to_owned(),
            Self::File(_) => "a file".to_owned(),
            Self::Zeros(_) => "a buffer of zeros".to_owned(),
            Self::Local(_) => "local memory".to_owned(),
            Self::Sampler(_) => "a sampler".to_owned(),
        };
        format!("was given {given}; give {instead}")
    }
}

/// The `N` of `zeros:N` or `local:N`, written as any integer is.
pub fn count(text: &str) -> Result<usize, Fault> {
    let packed = data::parse(&[text.trim()], Type::scalar(Scalar::Ulong)).ok();
    packed
        .and_then(|bytes| u64::from_ne_bytes(bytes.try_into().ok()?).try_into().ok())
        .ok_or_else(|| format!("`{}` is not a count; give a whole number from 0 up", excerpt(text)))
}

/// A count of elements whose bytes can be counted too.
pub fn length(text: &str, element: &Type) -> Result<usize, Fault> {
    let count = count(text)?;
    let bytes = count.checked_mul(element.size);
    bytes
        .map(|_| count)
        .ok_or_else(|| format!("{count} elements are more bytes than any device has"))
}
