//! Reads labelled screenshots as the ScreenSpot family, OSWorld-G and UI-Vision publish them.

mod boxes;
mod entry;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, folder_of, read_limited, read_text, sha256};
use optotype_image::{MAX_FILE_BYTES, upright_size};
use serde_json::Value;

pub use self::boxes::BoxForm;
use self::entry::{Entry, OfItem};
pub use self::entry::{Label, LabelledImage};

const MOST_BYTES: u64 = 64 * MEGABYTE;
const MOST_ITEMS: usize = 100_000;
const MOST_NAMED: usize = 10;
/// Where the published sets keep their images, from the folder of their labels.
const IMAGE_FOLDERS: [&str; 7] = [
    "",
    "images",
    "../images",
    "screenspot_imgs",
    "../screenspot_imgs",
    "screenspotv2_image",
    "../screenspotv2_image",
];

pub struct Labels {
    pub items: Vec<Label>,
    /// How `bbox` was read; `None` if no item has that key.
    pub form: Option<BoxForm>,
}

/// Every item is checked against its image, so that a wrong box is refused before any call.
pub fn read_labels(
    file: &Path,
    form: Option<BoxForm>,
    image_folder: Option<&Path>,
) -> Result<Labels> {
    let text = read_text(file, MOST_BYTES)?;
    let mut images = Images {
        folders: match image_folder {
            Some(folder) => vec![folder.to_owned()],
            None => IMAGE_FOLDERS.map(|name| folder_of(file).join(name)).into(),
        },
        found: BTreeMap::new(),
    };
    labels_in(&text, form, |name| images.named(name)).at(file)
}

fn labels_in(
    text: &str,
    form: Option<BoxForm>,
    mut image_named: impl FnMut(&str) -> OfItem<LabelledImage>,
) -> Result<Labels> {
    let records = records_in(text)?;
    let entries = (1..).zip(&records).map(|(number, record)| {
        let name = entry::name_of(number, record);
        Entry::read(name.clone(), record, &mut image_named)
            .map_err(|problem| format!("{name} {problem}"))
    });
    let entries = all_or_refuse(entries, "")?;
    let has_bbox = entries.iter().any(Entry::has_bbox);
    let form = match form {
        _ if !has_bbox => None,
        Some(given) => Some(given),
        None => Some(only_form_that_fits(&entries)?),
    };
    let advice = "Correct or remove them, or check --bbox";
    let items = all_or_refuse(entries.iter().map(|entry| entry.label(form)), advice)?;
    Ok(Labels { items, form })
}

/// A JSON array, or JSON Lines.
fn records_in(text: &str) -> Result<Vec<Value>> {
    let mut records = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        match value {
            Ok(Value::Array(many)) => records.extend(many),
            Ok(one) => records.push(one),
            Err(cause) => reject!("not JSON ({cause}); give an array of items, as ScreenSpot has"),
        }
    }
    match records.len() {
        0 => reject!("it holds no item; give an array of items, as ScreenSpot has"),
        1..=MOST_ITEMS => Ok(records),
        count => reject!("it holds {count} items, over the limit of {MOST_ITEMS}; split it"),
    }
}

fn all_or_refuse<T>(outcomes: impl Iterator<Item = OfItem<T>>, advice: &str) -> Result<Vec<T>> {
    let mut read = Vec::new();
    let mut problems = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(item) => read.push(item),
            Err(problem) => problems.push(problem),
        }
    }
    if problems.is_empty() {
        return Ok(read);
    }
    let more = problems.split_off(problems.len().min(MOST_NAMED)).len();
    if more > 0 {
        problems.push(format!("{more} more items cannot be used"));
    }
    problems.extend((!advice.is_empty()).then(|| advice.to_owned()));
    reject!("{}", problems.join(". "))
}

fn only_form_that_fits(entries: &[Entry]) -> Result<BoxForm> {
    let misfits = |form: BoxForm| {
        let with_bbox = entries.iter().filter(|entry| entry.has_bbox());
        Vec::from_iter(with_bbox.filter_map(|entry| entry.label(Some(form)).err()))
    };
    let fitting: Vec<BoxForm> = BoxForm::ALL
        .into_iter()
        .filter(|&form| misfits(form).is_empty())
        .collect();
    match fitting[..] {
        [only] => Ok(only),
        [] => {
            let nearest = BoxForm::ALL.map(misfits).into_iter().min_by_key(Vec::len);
            let problems = nearest.into_iter().flatten().map(Err);
            let advice = "No meaning of `bbox` fits every item; correct them, and give --bbox";
            all_or_refuse::<BoxForm>(problems, advice).map(|forms| forms[0])
        }
        _ => reject!(
            "its boxes fit more than one meaning of `bbox`; give --bbox xywh (as in ScreenSpot \
             and its v2), xyxy (ScreenSpot-Pro, UI-Vision) or xyxy-0-1"
        ),
    }
}

struct Images {
    folders: Vec<PathBuf>,
    found: BTreeMap<String, OfItem<LabelledImage>>,
}

impl Images {
    fn named(&mut self, name: &str) -> OfItem<LabelledImage> {
        let found = self.found.entry(name.to_owned());
        found.or_insert_with(|| find(name, &self.folders)).clone()
    }
}

fn find(name: &str, folders: &[PathBuf]) -> OfItem<LabelledImage> {
    // Labels that were made on Windows have its separator.
    let relative = name.replace('\\', "/");
    let mut files = folders.iter().map(|folder| folder.join(&relative));
    let Some(file) = files.find(|file| file.is_file()) else {
        return Err(format!(
            "names the image `{name:.200}`, which was not found; give its folder with --images"
        ));
    };
    let unusable = |error| format!("names `{name:.200}`: {error}");
    let bytes = read_limited(&file, MAX_FILE_BYTES).map_err(unusable)?;
    Ok(LabelledImage {
        name: name.to_owned(),
        file,
        size: upright_size(&bytes).map_err(unusable)?,
        hash: sha256(&bytes),
    })
}
