//! What a request brings back from the last action: a zoom's image, or a refusal.

use std::collections::HashSet;

use optotype_base::files::sha256;
use optotype_base::pattern;
use optotype_chart::observer::Inspection;

use crate::api::request::{Part, Request, Speaker, start_of};
use crate::secrets::without_secrets;

const LONGEST_REFUSAL: usize = 120;

/// What has been added since the model last spoke. With no history, that is everything.
fn since_last_answer(request: &Request) -> &[Part] {
    let is_models = |part: &Part| matches!(part, Part::Call | Part::Text(Speaker::Model, _));
    request.parts.rsplit(is_models).next().unwrap_or_default()
}

/// The line in which the agent says that it did not do what it was told.
pub fn refusal_in(request: &Request) -> Option<String> {
    let refuses = pattern!(concat!(
        r"(?im)^.*\b(error|unsupported|unknown|unrecogni[sz]ed|invalid|failed|disabled|cannot",
        r"|not (yet )?(supported|implemented|available|allowed|enabled))\b.*$"
    ));
    let news = since_last_answer(request);
    // A whole prompt may have such words for other reasons.
    let has_turns = news.len() < request.parts.len();
    news.iter().find_map(|part| match part {
        Part::Text(speaker, text) if has_turns || *speaker == Speaker::ToolResult => {
            let line = without_secrets(refuses.find(text)?.as_str());
            Some(start_of(line.trim(), LONGEST_REFUSAL).replace(char::is_control, " "))
        }
        _ => None,
    })
}

/// Tells the images of zooms from screenshots.
#[derive(Default)]
pub struct Zooms {
    hashes: HashSet<String>,
    /// The latest screenshot of the page, and its hash.
    pub screenshot: Option<(Inspection, String)>,
}

pub enum Zoom<'a> {
    Apart(&'a [u8]),
    /// It has the size of a screenshot, and may be one.
    Usual(&'a [u8]),
}

impl Zooms {
    /// The image that answers a zoom. An agent may send its usual screenshot beside it, or instead.
    pub fn take_from<'a>(&mut self, request: &'a Request) -> Option<Zoom<'a>> {
        let (screenshot, its_hash) = self.screenshot.as_ref()?;
        let news = since_last_answer(request)
            .iter()
            .filter_map(|part| match part {
                Part::Picture(place) => Some(&request.pictures[*place]),
                _ => None,
            });
        let files =
            news.filter_map(|picture| Some((picture.bytes.as_deref()?, picture.encoded()?.size)));
        let rank =
            |(file, size): &(&[u8], _)| (*size != screenshot.image.size, sha256(file) != *its_hash);
        let (file, size) = files.max_by_key(rank)?;
        let (is_of_another_size, is_new) = rank(&(file, size));
        if is_new {
            self.hashes.insert(sha256(file));
        }
        Some(if is_of_another_size {
            Zoom::Apart(file)
        } else {
            Zoom::Usual(file)
        })
    }

    pub fn mark(&self, request: &mut Request) {
        if self.hashes.is_empty() {
            return;
        }
        for picture in &mut request.pictures {
            let hash = picture.bytes.as_deref().map(sha256);
            picture.is_zoom = hash.is_some_and(|hash| self.hashes.contains(&hash));
        }
    }
}
