//! One item of a file of labels, under whichever names its set gives the fields.

use std::path::PathBuf;

use optotype_base::geom::{Captured, Point, Rect, Size};
use optotype_base::json::items;
use serde_json::Value;

use super::BoxForm;
use crate::calibrate::rows::item::Truth;

const IMAGE_KEYS: [&str; 4] = ["img_filename", "image_path", "file_name", "image"];
const SIZE_KEYS: [&str; 2] = ["img_size", "image_size"];
/// UI-Vision's, whose own scorer swaps corners that are reversed.
const PROMPT_KEY: &str = "prompt_to_evaluate";
const INSTRUCTION_KEYS: [&str; 2] = ["instruction", PROMPT_KEY];
const KIND_KEYS: [&str; 4] = ["data_type", "ui_type", "element_type", "GUI_types"];
/// Boxes that were drawn by hand overhang their image by a little.
const OVERHANG_PX: f64 = 2.0;

/// Each of the errors is what is wrong with one item.
pub type OfItem<T> = Result<T, String>;

#[derive(Clone)]
pub struct LabelledImage {
    /// As the labels have it.
    pub name: String,
    pub file: PathBuf,
    /// Once it is upright, as whoever labelled it saw it.
    pub size: Size,
    pub hash: String,
}

pub struct Label {
    /// Says which item of its file it is.
    pub name: String,
    pub image: LabelledImage,
    pub instruction: String,
    pub kind: String,
    pub truth: Truth<Captured>,
}

enum Shape {
    /// Its meaning is still to be settled.
    Bbox([f64; 4]),
    Known(Truth<Captured>),
}

pub(super) struct Entry {
    name: String,
    image: LabelledImage,
    instruction: String,
    kind: String,
    shape: Shape,
}

/// The first of these keys that it has, in any letter case.
fn field<'a>(record: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    let fields = record.as_object()?;
    keys.iter().find_map(|key| {
        let mut matching = fields
            .iter()
            .filter(|(name, _)| name.eq_ignore_ascii_case(key));
        matching.find_map(|(_, value)| (!value.is_null()).then_some(value))
    })
}

fn text<'a>(record: &'a Value, keys: &[&str]) -> OfItem<&'a str> {
    let text = field(record, keys).and_then(Value::as_str);
    text.filter(|text| !text.trim().is_empty())
        .ok_or_else(|| format!("has no `{}`", keys[0]))
}

fn numbers(record: &Value, keys: &[&str]) -> Option<Vec<f64>> {
    field(record, keys)?
        .as_array()?
        .iter()
        .map(number)
        .collect()
}

/// Spreadsheets export numbers as text.
fn number(value: &Value) -> Option<f64> {
    let written = value.as_str().and_then(|text| text.trim().parse().ok());
    value.as_f64().or(written).filter(|it| it.is_finite())
}

fn four_numbers(record: &Value, key: &str) -> OfItem<[f64; 4]> {
    numbers(record, &[key])
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| format!("has no `{key}` of four numbers"))
}

pub(super) fn name_of(number: usize, record: &Value) -> String {
    let known_by = text(record, &["id"]).or(text(record, &INSTRUCTION_KEYS));
    match known_by {
        Ok(words) => format!("item {number} ({words:.60})"),
        Err(_) => format!("item {number}"),
    }
}

fn shape_of(record: &Value, image: Size) -> OfItem<Shape> {
    const COORDINATES: &str = "box_coordinates";
    let Ok(box_type) = text(record, &["box_type"]) else {
        let [a, b, c, d] = four_numbers(record, "bbox")?;
        return Ok(Shape::Bbox(match field(record, &[PROMPT_KEY]) {
            Some(_) => [a.min(c), b.min(d), a.max(c), b.max(d)],
            None => [a, b, c, d],
        }));
    };
    let truth = match box_type.to_lowercase().as_str() {
        "bbox" => Truth::Boxes(vec![
            BoxForm::Xywh.rect(four_numbers(record, COORDINATES)?, image),
        ]),
        "refusal" => Truth::Absent,
        "polygon" => match numbers(record, &[COORDINATES])
            .unwrap_or_default()
            .as_chunks()
        {
            (pairs @ [_, _, _, ..], []) => {
                Truth::Polygon(pairs.iter().map(|&[x, y]| Point::new(x, y)).collect())
            }
            _ => {
                return Err(format!(
                    "has no `{COORDINATES}` of three or more x, y pairs"
                ));
            }
        },
        other => {
            return Err(format!(
                "has box_type `{other:.40}`, not bbox, polygon or refusal"
            ));
        }
    };
    Ok(Shape::Known(truth))
}

/// Of several kinds, the first.
fn kind_of(record: &Value, shape: &Shape) -> String {
    let given =
        field(record, &KIND_KEYS).and_then(|kind| items(kind).first().unwrap_or(kind).as_str());
    match shape {
        Shape::Known(Truth::Absent) => "refusal".into(),
        _ => given.unwrap_or("not given").to_lowercase(),
    }
}

impl Entry {
    pub fn read(
        name: String,
        record: &Value,
        image_named: impl FnOnce(&str) -> OfItem<LabelledImage>,
    ) -> OfItem<Self> {
        let instruction = text(record, &INSTRUCTION_KEYS)?.to_owned();
        let image = image_named(text(record, &IMAGE_KEYS)?)?;
        if let Some(stated) = numbers(record, &SIZE_KEYS)
            && stated != image.size.sides()
        {
            return Err(format!(
                "was labelled on an image of {stated:?}, and {} is {}; use the original",
                image.name, image.size
            ));
        }
        let shape = shape_of(record, image.size)?;
        Ok(Self {
            kind: kind_of(record, &shape),
            name,
            image,
            instruction,
            shape,
        })
    }

    pub fn has_bbox(&self) -> bool {
        matches!(self.shape, Shape::Bbox(_))
    }

    pub fn label(&self, form: Option<BoxForm>) -> OfItem<Label> {
        let (truth, read_as) = match (&self.shape, form) {
            (Shape::Known(truth), _) => (truth.clone(), String::new()),
            (Shape::Bbox(numbers), form) => {
                let form = form.expect("a file that has a bbox has a form");
                let rect = form.rect(*numbers, self.image.size);
                (
                    Truth::Boxes(vec![rect]),
                    format!(" {numbers:?}, read as {form},"),
                )
            }
        };
        if let Some(problem) = truth.bounds().and_then(|bounds| self.problem_with(bounds)) {
            let LabelledImage { name, size, .. } = &self.image;
            return Err(format!(
                "{}: its box{read_as} {problem} {name} ({size})",
                self.name
            ));
        }
        Ok(Label {
            name: self.name.clone(),
            image: self.image.clone(),
            instruction: self.instruction.clone(),
            kind: self.kind.clone(),
            truth,
        })
    }

    fn problem_with(&self, bounds: Rect<Captured>) -> Option<&'static str> {
        let image = Rect::of(self.image.size).grown(OVERHANG_PX);
        // Shares that are read as pixels would fit any image, in its first pixel or two.
        let is_speck = bounds.width().max(bounds.height()) <= 1.0;
        if is_speck || bounds.width().min(bounds.height()) <= 0.0 {
            Some("covers nothing of")
        } else if image.union(&bounds) != image {
            Some("lies outside")
        } else {
            None
        }
    }
}
