//! An arm's path as a plan gives it: a preset's name, or a table that changes a preset.

use std::fmt;

use optotype_base::error::Result;
use optotype_image::{Chroma, Filter, Fit, Format, ImagePath, PassOrder};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::editions::Edition;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    preset: Option<String>,
    max_edge: Option<u32>,
    max_width: Option<u32>,
    max_area: Option<u32>,
    filter: Option<Filter>,
    format: Option<Format>,
    quality: Option<u8>,
    chroma: Option<Chroma>,
    fit: Option<Fit>,
    order: Option<PassOrder>,
}

pub struct WrittenPath(Table);

impl WrittenPath {
    pub fn completed(self, edition: Edition) -> Result<ImagePath> {
        let Self(written) = self;
        let preset = written.preset.as_deref();
        let mut path = edition.path_preset(preset.unwrap_or(edition.defaults.path))?;
        path.max_edge = written.max_edge;
        path.max_width = written.max_width;
        path.max_area = written.max_area;
        path.filter = written.filter.unwrap_or(path.filter);
        path.format = written.format.unwrap_or(path.format);
        path.quality = written.quality.unwrap_or(path.quality);
        path.chroma = written.chroma.unwrap_or(path.chroma);
        path.fit = written.fit.unwrap_or(path.fit);
        path.order = written.order.or(path.order);
        if !path.limits_size() {
            path.max_edge = preset.and_then(|name| edition.usual_edge_of(name));
        }
        Ok(path)
    }
}

/// An untagged enum would lose the error that names a table's wrong key.
impl<'de> Deserialize<'de> for WrittenPath {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(NameOrTable).map(Self)
    }
}

struct NameOrTable;

impl<'de> Visitor<'de> for NameOrTable {
    type Value = Table;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a path preset's name, or a table")
    }

    fn visit_str<E>(self, name: &str) -> Result<Table, E> {
        Ok(Table {
            preset: Some(name.into()),
            ..Table::default()
        })
    }

    fn visit_map<M: MapAccess<'de>>(self, table: M) -> Result<Table, M::Error> {
        Table::deserialize(MapAccessDeserializer::new(table))
    }
}
