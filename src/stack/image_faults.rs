//! What can be wrong with a delivered image, whichever command met it.

use optotype_base::finding::{Code, Finding, Severity, Stage};
use optotype_base::geom::Size;
use optotype_chart::observer::Inspection;
use optotype_image::{ImageInfo, ImagePath};

use crate::device::spoiled::Spoiled;
use crate::model::provider::{Prediction, Rule, patches, rough_tokens};

/// The side of the patches in which a provider states its limit.
const PATCH_PX: u32 = 32;

pub fn stale(seen: &Inspection, expected: u64) -> Option<Spoiled> {
    let seed = seen.chart.as_ref()?.seed;
    (seed != expected).then(|| Spoiled::stale(expected, seed))
}

pub fn wrong_media_type(declared: &str, image: &ImageInfo) -> Option<Finding> {
    if declared.eq_ignore_ascii_case(&image.media_type) {
        return None;
    }
    let message = format!(
        "The image is declared as `{declared:.40}`, and its bytes are {}. \
         Some APIs answer that with HTTP 400.",
        image.media_type
    );
    let fix = "Take the media type from the bytes, not from a setting or a file name.";
    Some(Finding::fault(
        Code::WrongMediaType,
        Stage::Request,
        message,
        fix,
    ))
}

/// `scale` is the screen's, which is the usual culprit.
pub fn over_asked(asked: &ImagePath, delivered: Size, scale: f64) -> Option<Finding> {
    if asked.allows(delivered) {
        return None;
    }
    let wanted = asked.output_size(delivered);
    let excess = f64::from(delivered.long_edge()) / f64::from(wanted.long_edge());
    let excess_is_scale = scale > 1.0 && (excess / scale - 1.0).abs() < 0.02;
    let mut message = format!(
        "{delivered} was delivered when {} was asked",
        asked.size_rule()
    );
    let mut fix = "Check that the setting reaches the code that resizes.";
    if excess_is_scale {
        message += &format!(": the cap is applied before the device scale of {scale}");
        fix = "Upgrade the tool, or divide the cap by the scale.";
    }
    message += &format!(
        ". That costs about {} image tokens in place of {}.",
        rough_tokens(delivered),
        rough_tokens(wanted)
    );
    Some(Finding::fault(
        Code::SizeOverLimit,
        Stage::Resize,
        message,
        fix,
    ))
}

/// `images` is how many the request holds, where there is a request.
pub fn provider_limit(
    rule: &Rule,
    size: Size,
    bytes: usize,
    images: Option<usize>,
) -> Option<Finding> {
    let refusal = Refusal::predicted(rule, size, bytes, images)?;
    let severity = if refusal.is_due && images.is_some() {
        Severity::Fault
    } else {
        Severity::Note
    };
    let message = format!(
        "The provider's published limits predict that {size} is refused {}.",
        refusal.reason
    );
    let fix = "Send a smaller image, or keep fewer in the history.";
    Some(Finding::note(Code::ProviderLimit, Stage::Provider, message, fix).with_severity(severity))
}

struct Refusal {
    reason: String,
    /// If not, it comes only once the history has grown.
    is_due: bool,
}

impl Refusal {
    fn due(reason: String) -> Self {
        Self {
            reason,
            is_due: true,
        }
    }

    fn predicted(rule: &Rule, size: Size, bytes: usize, images: Option<usize>) -> Option<Self> {
        let limits = rule.limits;
        let edge = size.long_edge();
        let holds_more_than = |most: u32| images.is_some_and(|images| images > most as usize);
        let is_too_long = limits.max_side.is_some_and(|most| edge > most);
        let has_too_many_patches = limits
            .max_patches
            .is_some_and(|most| patches(size, PATCH_PX) > most);
        if is_too_long || has_too_many_patches {
            return Some(Self::due("for its size".into()));
        }
        if limits.max_bytes.is_some_and(|most| bytes > most) {
            return Some(Self::due(format!("for its {:.1} MB", bytes as f64 / 1e6)));
        }
        if let Some(most) = limits.max_images
            && holds_more_than(most)
        {
            let reason = format!("in a request of more than {most} images");
            return Some(Self::due(reason));
        }
        let side = limits.many_images_max_side.filter(|&most| edge > most)?;
        let many = limits.many_images?;
        let reason =
            format!("once a request holds more than {many} images, for being over {side} px");
        Some(Self {
            reason,
            is_due: holds_more_than(many),
        })
    }
}

/// A provider's rule predicts that an image reaches the model at another size.
#[derive(Clone, Copy)]
pub struct ProviderResize {
    sent: Size,
    pub delivered: Size,
}

impl ProviderResize {
    pub fn of(sent: Size, prediction: Prediction) -> Option<Self> {
        let delivered = prediction.delivered?;
        (delivered != sent).then_some(Self { sent, delivered })
    }

    /// For an image that no model was shown, so that the effect on clicks is only predicted.
    fn note_for_image(self, rule: &Rule) -> Finding {
        let gain = f64::from(self.delivered.width) / f64::from(self.sent.width);
        let message = format!(
            "The published rule `{}` {}, so replies in pixels may land at {gain:.3} of their \
             target.",
            rule.name,
            self.prediction()
        );
        let untouched = match rule.largest_untouched(self.sent) {
            Some((size, _)) => size,
            None => self.delivered,
        };
        Self::note(
            message,
            format!("Send {untouched}; `calibrate` measures it."),
        )
    }

    /// For a setting of `calibrate`, which measures the effect on clicks itself.
    pub fn note_for_setting(self, advice: Option<String>) -> Finding {
        let message = format!("the provider's published rule {}.", self.prediction());
        let advice = advice.as_deref().unwrap_or("Send that size");
        Self::note(message, format!("{advice}."))
    }

    fn prediction(self) -> String {
        let Self { sent, delivered } = self;
        format!("predicts that {sent} reaches the model as {delivered}")
    }

    fn note(message: String, fix: String) -> Finding {
        Finding::note(Code::ProviderResizes, Stage::Provider, message, fix)
    }
}

pub fn provider_resizes(rule: &Rule, size: Size) -> Option<Finding> {
    let resize = ProviderResize::of(size, rule.predict(size))?;
    Some(resize.note_for_image(rule))
}

/// Each of two pages by name, with the size of its image if one came.
pub fn sizes_differ(pages: [(&str, Option<Size>); 2]) -> Option<Finding> {
    let [(_, one_size), (_, other_size)] = pages;
    if one_size == other_size {
        return None;
    }
    let [one, other] = pages.map(|(page, size)| match size {
        Some(size) => format!("{page} arrives as {size}"),
        None => format!("{page} is dropped"),
    });
    let message = format!("What is delivered depends on the page: {one}, and {other}.");
    let fix = "Look for a limit in bytes, and stay under it with JPEG or a fixed size; \
               no one factor maps clicks back otherwise.";
    Some(Finding::fault(
        Code::SizeDependsOnContent,
        Stage::Resize,
        message,
        fix,
    ))
}

/// One finding of each code: the first of those that are the most severe.
pub fn distinct(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    for finding in findings {
        match kept.iter_mut().find(|earlier| earlier.kind == finding.kind) {
            Some(earlier) if earlier.severity < finding.severity => *earlier = finding,
            Some(_) => {}
            None => kept.push(finding),
        }
    }
    kept
}
