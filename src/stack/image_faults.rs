//! What can be wrong with a delivered image, whichever command met it.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Size;
use optotype_chart::observer::Inspection;
use optotype_image::{ImageInfo, ImagePath, PathInternals};

use crate::device::spoiled::Spoiled;
use crate::model::provider::{Prediction, Rule, patches, rough_tokens};

/// The side of the patches in which a provider states its limit.
const PATCH_PX: u32 = 32;

finding! {
    /// An image's declared type is not that of its bytes, which some APIs answer with HTTP 400.
    /// Take the type from the bytes, and not from a setting or a file name.
    pub WrongMediaType<'a>(declared: &'a str, actual: &'a str) = "wrong_media_type", Fault at Request;
    message(
        "The image is declared as `{declared:.40}`, and its bytes are {actual}. \
         Some APIs answer that with HTTP 400."
    );
    fix("Take the media type from the bytes, not from a setting or a file name.");

    /// The image is larger than was asked, and so costs more tokens. Either the setting does not
    /// reach the code that resizes, or the cap is applied before the device scale.
    SizeOverLimit<'a>(asked: &'a ImagePath, delivered: Size, scale: f64) = "size_over_limit", Fault at Resize;
    let wanted = asked.output_size(delivered);
    let excess = f64::from(delivered.long_edge()) / f64::from(wanted.long_edge());
    let (cause, remedy) = if scale > 1.0 && (excess / scale - 1.0).abs() < 0.02 {
        let cause = format!(": the cap is applied before the device scale of {scale}");
        (cause, "Upgrade the tool, or divide the cap by the scale.")
    } else {
        (String::new(), "Check that the setting reaches the code that resizes.")
    };
    message(
        "{delivered} was delivered when {} was asked{cause}. \
         That costs about {} image tokens in place of {}.",
        asked.size_rule(),
        rough_tokens(delivered),
        rough_tokens(wanted)
    );
    fix("{remedy}");

    /// What is delivered depends on the page: one is shrunk or dropped, and another is not. The
    /// usual cause is a limit in bytes, which a busy page passes, and then no one factor maps clicks
    /// back. Stay under the limit with JPEG or a fixed size.
    ///
    /// For screenshots with no chart, `listen` only notes two sizes of one shape, since the window
    /// may have changed.
    SizeDependsOnContent(one: String, other: String) = "size_depends_on_content", Fault at Resize;
    message("What is delivered depends on the page: {one}, and {other}.");
    fix(
        "Look for a limit in bytes, and stay under it with JPEG or a fixed size; \
         no one factor maps clicks back otherwise."
    );

    /// The provider's [published limits](providers.md) predict that it refuses the image, for its
    /// size, its bytes or the number of images beside it. It is a fault only if a real request is
    /// past a limit.
    ///
    /// A screenshot that Claude would have to scale down is such a fault if it is the result of
    /// Claude's computer or browser toolset, since the API refuses those.
    pub ProviderLimit(size: Size, reason: String) = "provider_limit", Note | Fault at Provider;
    message("The provider's published limits predict that {size} is refused {reason}.");
    fix("Send a smaller image, or keep fewer in the history.");

    /// The provider's [published rule](providers.md) predicts that the image reaches the model at
    /// another size, so replies in pixels may miss by that factor. Send the size that the fix gives.
    /// This is a prediction, and `calibrate` measures it.
    pub ProviderResizes<'a>(resize: ProviderResize, rule: &'a Rule) = "provider_resizes", Note at Provider;
    let ProviderResize { sent, delivered } = resize;
    let gain = f64::from(delivered.width) / f64::from(sent.width);
    let untouched = rule.largest_untouched(sent).map_or(delivered, |(size, _)| size);
    message(
        "The published rule `{}` predicts that {sent} reaches the model as {delivered}, \
         so replies in pixels may land at {gain:.3} of their target.",
        rule.name
    );
    fix("Send {untouched}; `calibrate` measures it.");

    SettingResized(resize: ProviderResize, advice: Option<String>) = "provider_resizes", Note at Provider;
    let ProviderResize { sent, delivered } = resize;
    message("the provider's published rule predicts that {sent} reaches the model as {delivered}.");
    fix("{}.", advice.as_deref().unwrap_or("Send that size"));
}

pub fn stale(seen: &Inspection, expected: u64) -> Option<Spoiled> {
    let seed = seen.chart.as_ref()?.seed;
    (seed != expected).then(|| Spoiled::stale(expected, seed))
}

pub fn wrong_media_type(declared: &str, image: &ImageInfo) -> Option<Finding> {
    let is_right = declared.eq_ignore_ascii_case(&image.media_type);
    (!is_right).then(|| WrongMediaType(declared, &image.media_type).raise())
}

/// `scale` is the screen's, which is the usual culprit.
pub fn over_asked(asked: &ImagePath, delivered: Size, scale: f64) -> Option<Finding> {
    (!asked.allows(delivered)).then(|| SizeOverLimit(asked, delivered, scale).raise())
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
    Some(ProviderLimit(size, refusal.reason).raise_as(severity))
}

/// Why the provider would refuse an image of this size, now or once the history has grown.
pub fn refusal_of(rule: &Rule, size: Size) -> Option<String> {
    Some(Refusal::predicted(rule, size, 0, None)?.reason)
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

    /// For a setting of `calibrate`, which measures the effect on clicks itself.
    pub fn note_for_setting(self, advice: Option<String>) -> Finding {
        SettingResized(self, advice).raise()
    }
}

pub fn provider_resizes(rule: &Rule, size: Size) -> Option<Finding> {
    let resize = ProviderResize::of(size, rule.predict(size))?;
    Some(ProviderResizes(resize, rule).raise())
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
    Some(SizeDependsOnContent(one, other).raise())
}

/// One finding of each code: the first of those that are the most severe.
pub fn distinct(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    for finding in findings {
        match kept.iter_mut().find(|earlier| earlier.code == finding.code) {
            Some(earlier) if earlier.severity < finding.severity => *earlier = finding,
            Some(_) => {}
            None => kept.push(finding),
        }
    }
    kept
}
