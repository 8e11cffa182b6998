//! From Python's values to ours, and from our errors to Python's.

use std::str::FromStr;

use optotype::binding::PathChoice;
use optotype::{Error, PixelOrder, Pixels, Size};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PathArguments {
    path: Option<String>,
    max_edge: Option<i64>,
    max_width: Option<i64>,
    max_area: Option<i64>,
    format: Option<String>,
    quality: Option<i64>,
    filter: Option<String>,
    chroma: Option<String>,
}

impl PathArguments {
    pub fn choice(self) -> Result<PathChoice, Error> {
        Ok(PathChoice {
            preset: self.path,
            searches_edge: false,
            max_edge: Vec::from_iter(optional_number("max_edge", self.max_edge)?),
            max_width: Vec::from_iter(optional_number("max_width", self.max_width)?),
            max_area: Vec::from_iter(optional_number("max_area", self.max_area)?),
            quality: Vec::from_iter(optional_number::<u8>("quality", self.quality)?),
            filter: Vec::from_iter(keyword(self.filter)?),
            chroma: Vec::from_iter(keyword(self.chroma)?),
            format: keyword(self.format)?,
        })
    }
}

/// How bytes that are not a file are laid out.
#[derive(FromPyObject)]
pub struct Layout {
    width: i64,
    height: i64,
    order: String,
    stride: Option<i64>,
}

impl Layout {
    pub fn of(self, bytes: &[u8]) -> Result<Pixels<'_>, Error> {
        let size = Size::new(number("width", self.width)?, number("height", self.height)?);
        let order: PixelOrder = self.order.parse()?;
        match optional_number("stride", self.stride)? {
            Some(stride) => Pixels::with_stride(bytes, size, order, stride),
            None => Pixels::new(bytes, size, order),
        }
    }
}

fn number<T: TryFrom<i64>>(name: &str, value: i64) -> Result<T, Error> {
    let wanted = match name {
        "quality" => "1 to 100",
        _ => "a positive number that an image could have",
    };
    T::try_from(value)
        .map_err(|_| Error::Input(format!("a {name} of {value} is out of range; use {wanted}")))
}

fn optional_number<T: TryFrom<i64>>(name: &str, value: Option<i64>) -> Result<Option<T>, Error> {
    value.map(|value| number(name, value)).transpose()
}

fn keyword<T: FromStr<Err = Error>>(word: Option<String>) -> Result<Option<T>, Error> {
    word.map(|word| word.parse()).transpose()
}

pub fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
        _ => PyRuntimeError::new_err(message),
    }
}
