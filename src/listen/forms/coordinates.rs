//! The fields of an object that take a point, and their values.

use optotype_base::pattern;
use serde_json::{Map, Value, json};

use super::filler::required_fields;
use super::names::{End, end_named, side_named, spaced};
use super::point::WrittenPoint;
use super::schema::Schema;

/// What a box's left, top, right and bottom are called, without spaces.
const SIDE_NAMES: [[&str; 4]; 4] = [
    ["x1", "y1", "x2", "y2"],
    ["xmin", "ymin", "xmax", "ymax"],
    ["minx", "miny", "maxx", "maxy"],
    ["left", "top", "right", "bottom"],
];

pub type Properties<'a> = [(&'a str, Schema<'a>)];

/// `None` if none of these properties takes a point.
pub fn fields_for(at: &WrittenPoint, properties: &Properties<'_>) -> Option<Map<String, Value>> {
    by_axis(at, properties)
        .or_else(|| by_side(at, properties))
        .or_else(|| in_one_field(at, properties))
}

/// The same, though the point may be an object of its own.
pub fn place(at: &WrittenPoint, properties: &Properties<'_>) -> Option<Map<String, Value>> {
    fields_for(at, properties).or_else(|| {
        let mut places = properties
            .iter()
            .filter(|(name, _)| !is_not_the_target(name));
        let field = places.find_map(|(name, it)| Some((name.to_string(), as_object(at, it)?)));
        Some(Map::from_iter([field?]))
    })
}

fn as_object(at: &WrittenPoint, schema: &Schema<'_>) -> Option<Value> {
    let Some(axes) = by_axis(at, &schema.properties()) else {
        return schema.variants().iter().find_map(|it| as_object(at, it));
    };
    let mut fields = required_fields(schema);
    fields.extend(axes);
    Some(fields.into())
}

/// With no start, the drag is from the pointer, and so the fields must have no start either.
pub fn drag(
    from: Option<&WrittenPoint>,
    to: &WrittenPoint,
    properties: &Properties<'_>,
) -> Option<Map<String, Value>> {
    let of = |end, at| one_end(end, at, properties);
    let Some(from) = from else {
        return of(None, to).filter(|_| of(Some(End::Start), to).is_none());
    };
    let (mut start, finish) = match (of(Some(End::Start), from), of(Some(End::Finish), to)) {
        (Some(start), Some(finish)) => (start, finish),
        (Some(start), None) => (start, of(None, to)?),
        (None, Some(finish)) => (of(None, from)?, finish),
        (None, None) => {
            let (name, path) = properties.iter().find(|(name, _)| *name == "path")?;
            let points = [
                as_object(from, &path.item(0))?,
                as_object(to, &path.item(1))?,
            ];
            return Some(Map::from_iter([(name.to_string(), json!(points))]));
        }
    };
    start.extend(finish);
    Some(start)
}

fn one_end(
    end: Option<End>,
    at: &WrittenPoint,
    all: &Properties<'_>,
) -> Option<Map<String, Value>> {
    let named = all.iter().map(|property| (end_named(property.0), property));
    let own = Vec::from_iter(named.filter(|((its_end, _), _)| *its_end == end));
    let plain = own
        .iter()
        .map(|((_, plain), (_, schema))| (plain.as_str(), schema.clone()));
    let mut fields = place(at, &Vec::from_iter(plain))?;
    let as_written = own
        .iter()
        .filter_map(|((_, plain), (name, _))| Some((name.to_string(), fields.remove(plain)?)));
    Some(as_written.collect())
}

/// A list of four numbers may end in a corner or in a size, so its description must say which.
pub fn region(of: &WrittenPoint, properties: &Properties<'_>) -> Option<Map<String, Value>> {
    let by_size = || {
        let mut fields = by_axis(of, properties)?;
        let side = |place: usize| of.sides[place].as_i64();
        fields.extend(size(
            [side(2)? - side(0)?, side(3)? - side(1)?],
            properties,
        )?);
        Some(fields)
    };
    let by_corners = || {
        let (name, _) = properties.iter().find(|(name, schema)| {
            let about = schema.get("description").as_str().unwrap_or_default();
            spaced(name) == "region" && schema.may_be("array") && lists_corners(about)
        })?;
        Some(Map::from_iter([owned((name, &json!(of.sides)))]))
    };
    by_side(of, properties).or_else(by_corners).or_else(by_size)
}

pub fn lists_corners(text: &str) -> bool {
    pattern!(r"(?i)x\d, *y\d, *x\d, *y\d|left, *top, *right, *bottom").is_match(text)
}

pub fn size(sides: [i64; 2], properties: &Properties<'_>) -> Option<Map<String, Value>> {
    let field = |side| {
        let (name, _) = properties
            .iter()
            .find(|(name, _)| side_named(name) == Some(side))?;
        Some((name.to_string(), json!(sides[side])))
    };
    Some(Map::from_iter([field(0)?, field(1)?]))
}

/// A distance, or the far end of a drag.
fn is_not_the_target(name: &str) -> bool {
    pattern!(r"\b(delta|scroll|offset|end|to|min|max)\b").is_match(&spaced(name))
}

fn by_axis(at: &WrittenPoint, properties: &Properties<'_>) -> Option<Map<String, Value>> {
    let names = || properties.iter().map(|&(name, _)| name);
    for across in names().filter(|name| !is_not_the_target(name)) {
        let words = spaced(across);
        let twin = pattern!(r"\bx\b").replace(&words, "y");
        if twin != words
            && let Some(down) = names().find(|name| spaced(name) == twin)
        {
            let axes = [(across, &at.x), (down, &at.y)];
            return Some(Map::from_iter(axes.map(owned)));
        }
    }
    None
}

fn by_side(at: &WrittenPoint, properties: &Properties<'_>) -> Option<Map<String, Value>> {
    let as_written = |side: &str| {
        let mut names = properties.iter().map(|&(name, _)| name);
        names.find(|name| spaced(name).replace(' ', "") == side)
    };
    SIDE_NAMES.iter().find_map(|names| {
        let sides = names.iter().zip(&at.sides);
        sides
            .map(|(name, value)| Some(owned((as_written(name)?, value))))
            .collect()
    })
}

fn in_one_field(at: &WrittenPoint, properties: &Properties<'_>) -> Option<Map<String, Value>> {
    let mut candidates = Vec::from_iter(properties);
    candidates.retain(|(name, _)| !is_not_the_target(name));
    // Beside `coordinate`, a `start_coordinate` is for drags.
    candidates.sort_by_key(|(name, _)| spaced(name).starts_with("start"));
    candidates.into_iter().find_map(|(name, schema)| {
        let value = whole_point(at, &spaced(name), schema)?;
        Some(Map::from_iter([(name.to_string(), value)]))
    })
}

fn whole_point(at: &WrittenPoint, name: &str, schema: &Schema<'_>) -> Option<Value> {
    let is_point = pattern!(r"\b(coord(inate)?s?|point|position|xy)\b").is_match(name);
    let is_place = pattern!(r"\b(target|location|loc|pos|at)\b").is_match(name);
    let is_box = pattern!(r"\b(bbox|box|bounds)\b").is_match(name);
    let is_untyped = schema.get("type").is_null() && schema.variants().is_empty();
    let is_list = schema.may_be("array") || (is_untyped && schema.properties().is_empty());
    let holds_objects = !schema.item(0).properties().is_empty();
    if holds_objects {
        None
    } else if is_list && is_box {
        Some(at.corners.clone())
    } else if is_list && (is_point || is_place) {
        Some(at.pair.clone())
    } else if is_point && schema.may_be("string") && schema.choices().is_empty() {
        Some(format!("{},{}", at.pair[0], at.pair[1]).into())
    } else {
        None
    }
}

fn owned((name, value): (&str, &Value)) -> (String, Value) {
    (name.to_owned(), value.clone())
}
