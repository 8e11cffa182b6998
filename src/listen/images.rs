//! Measures the images of a request.

use std::collections::HashMap;

use optotype_base::files::sha256;
use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_chart::observer::findings::{Bars, BlankFrame, NoChart, Sheared, Stretched};
use optotype_chart::observer::{Inspection, inspect};
use optotype_image::ImageInfo;

use super::event::Arrived;
use crate::api::request::Picture;
use crate::model::provider::{Rule, Server, rough_tokens};
use crate::model::spec::Detail;
use crate::stack::image_faults;
use crate::stack::payload::files::{format_of, is_decodable};
use crate::stack::payload::limits::format_refused;
use crate::stack::payload::stray::{self, Wrapped};

const MOST_REMEMBERED: usize = 2000;

finding! {
    /// An image was not measured: it was given by link or file id, which `listen` never fetches, or
    /// in a format other than PNG, JPEG and WebP.
    pub ImageNotFetched = "image_not_fetched", Note at Request;
    message("An image was given by link or file id, and was not fetched.");
    fix("Send it as base64 to have it measured.");

    FormatNotRead<'a>(format: &'a str) = "image_not_fetched", Note at Request;
    message("An image is {format}, which optotype does not decode.");
    fix("Send PNG, JPEG or WebP to have it measured.");

    /// An image in a request cannot be decoded, so the real API would refuse it. Its base64 may
    /// have been cut short.
    pub ImageUnreadable(cause: String) = "image_unreadable", Fault at Request;
    message("An image cannot be read: {cause}.");
    fix("Send whole base64, in the API's own image part.");
}

pub struct MeasuredImage {
    declared_type: Option<String>,
    detail: Option<Detail>,
    pub hash: String,
    /// The provider's, for this image's own settings.
    pub rule: Option<Rule>,
    /// `None` if the image was not fetched or cannot be read.
    pub seen: Option<Inspection>,
    pub findings: Vec<Finding>,
    /// What is wrong with its file, which matters at any place in a history.
    pub file_faults: Vec<Finding>,
}

impl MeasuredImage {
    pub fn info(&self) -> Option<&ImageInfo> {
        self.seen.as_ref().map(|seen| &seen.image)
    }

    /// None are known for one that was not measured.
    pub fn tokens(&self) -> u64 {
        self.info().map_or(0, |info| match &self.rule {
            Some(rule) => rule.predict(info.size).tokens,
            None => rough_tokens(info.size),
        })
    }
}

/// What is seen in the last image, which is the one that a model would act on.
pub fn latest_seen(images: &[MeasuredImage]) -> Option<&Inspection> {
    images.last()?.seen.as_ref()
}

impl From<MeasuredImage> for Arrived {
    fn from(measured: MeasuredImage) -> Self {
        let unread = Self {
            declared_type: measured.declared_type,
            detail: measured.detail,
            ..Self::default()
        };
        let Some(seen) = measured.seen else {
            return unread;
        };
        Self {
            predicted: measured.rule.map(|rule| rule.predict(seen.image.size)),
            image: Some(seen.image),
            chart: seen.chart,
            matrix: seen.matrix,
            markers: seen.markers,
            ..unread
        }
    }
}

#[derive(Default)]
pub struct ImageInspector {
    /// By hash, since a history brings each image again and again.
    inspected: HashMap<String, Inspected>,
}

#[derive(Clone)]
struct Inspected {
    format: Option<&'static str>,
    /// The error says why there is nothing to measure.
    seen: Result<Inspection, Finding>,
    stray: Option<Finding>,
}

impl ImageInspector {
    pub fn measure(
        &mut self,
        picture: &Picture,
        rule: Option<Rule>,
        server: Option<&Server>,
        is_page_open: bool,
    ) -> MeasuredImage {
        let declared_type = picture.declared_type.clone();
        let hash = sha256(picture.bytes.as_deref().unwrap_or_default());
        let inspected = self.inspect(picture, &hash);
        let refused = (inspected.format.zip(server)).and_then(|(it, by)| format_refused(it, by));
        let findings = match &inspected.seen {
            Ok(seen) => findings_in(seen, declared_type.as_deref(), is_page_open),
            Err(why) => vec![why.clone()],
        };
        MeasuredImage {
            declared_type,
            detail: picture.detail,
            hash,
            rule,
            seen: inspected.seen.ok(),
            findings,
            file_faults: inspected.stray.into_iter().chain(refused).collect(),
        }
    }

    fn inspect(&mut self, picture: &Picture, hash: &str) -> Inspected {
        let Some(file) = &picture.bytes else {
            return Inspected {
                format: None,
                seen: Err(ImageNotFetched.raise()),
                stray: None,
            };
        };
        if self.inspected.len() >= MOST_REMEMBERED {
            self.inspected.clear();
        }
        let known = self.inspected.entry(hash.to_owned());
        known.or_insert_with(|| Inspected::of(file)).clone()
    }
}

impl Inspected {
    fn of(file: &[u8]) -> Self {
        let wrapped = Wrapped::within(file);
        let image = wrapped.as_ref().map_or(file, |wrapped| &wrapped.image);
        let format = format_of(image);
        let seen = match format {
            Some(format) if !is_decodable(format) => Err(FormatNotRead(format).raise()),
            _ => inspect(image, None).map_err(|error| ImageUnreadable(error.to_string()).raise()),
        };
        let before = wrapped.as_ref().map(Wrapped::finding);
        Self {
            format,
            seen,
            stray: before.or_else(|| stray::after_image(file)),
        }
    }
}

fn findings_in(seen: &Inspection, declared_type: Option<&str>, is_page_open: bool) -> Vec<Finding> {
    let mut findings = seen.findings.clone();
    for finding in &mut findings {
        // An agent sees other screens on its way to the chart. On the page, its clicks show whether
        // it allows for bars or a stretch.
        let is_for_clicks = matches!(finding.code, Bars::CODE | Stretched::CODE);
        let is_other_screen = seen.chart.is_none() && is_of_missing_chart(finding);
        if is_other_screen || (is_for_clicks && is_page_open) {
            finding.severity = Severity::Note;
        }
    }
    if let Some(declared) = declared_type {
        findings.extend(image_faults::wrong_media_type(declared, &seen.image));
    }
    findings
}

/// What is said of an image in which a chart was expected and not found.
pub fn is_of_missing_chart(finding: &Finding) -> bool {
    matches!(
        finding.code,
        NoChart::CODE | BlankFrame::CODE | Sheared::CODE
    )
}
