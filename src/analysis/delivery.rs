//! What can be wrong with a delivered image, whichever command met it.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::Size;
use optotype_chart::observer::Inspection;
use optotype_image::{ImageInfo, ImagePath};

use crate::schema::provider::{Rule, patches, rough_tokens};
use crate::schema::spoiled::Spoiled;

pub fn stale(seen: &Inspection, expected: u64) -> Option<Spoiled> {
    Some(seen.chart.as_ref()?.seed)
        .filter(|&seed| seed != expected)
        .map(|seed| Spoiled::stale(expected, seed))
}

pub fn wrong_media_type(declared: &str, image: &ImageInfo) -> Option<Finding> {
    (!declared.eq_ignore_ascii_case(&image.media_type)).then(|| {
        Finding::fault(
            Code::WrongMediaType,
            Stage::Request,
            format!(
                "The image is declared as `{declared:.40}`, and its bytes are {}. Some APIs answer that with HTTP 400.",
                image.media_type
            ),
            "Take the media type from the bytes, not from a setting or a file name.",
        )
    })
}

/// `scale` is the screen's, which is the usual culprit.
pub fn over_asked(asked: &ImagePath, delivered: Size, scale: f64) -> Option<Finding> {
    let wanted = Some(asked.output_size(delivered)).filter(|_| !asked.allows(delivered))?;
    let excess = f64::from(delivered.long_edge()) / f64::from(wanted.long_edge());
    let (cause, fix) = if scale > 1.0 && (excess / scale - 1.0).abs() < 0.02 {
        (
            format!(": the cap is applied before the device scale of {scale}"),
            "Upgrade the tool, or divide the cap by the scale.",
        )
    } else {
        (
            String::new(),
            "Check that the setting reaches the code that resizes.",
        )
    };
    let tokens = [delivered, wanted].map(rough_tokens);
    let message = format!(
        "{delivered} was delivered when {} was asked{cause}. That costs about {} image tokens in place of {}.",
        asked.size_rule(),
        tokens[0],
        tokens[1]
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
    let (limits, edge) = (rule.limits, size.long_edge());
    let exceeds = |most: Option<u32>| {
        most.zip(images)
            .is_some_and(|(most, images)| images > most as usize)
    };
    let (refusal, now) = if limits.max_side.is_some_and(|most| edge > most)
        || limits
            .max_patches
            .is_some_and(|most| patches(size, 32) > most)
    {
        ("for its size".to_owned(), true)
    } else if limits.max_bytes.is_some_and(|most| bytes > most) {
        (format!("for its {:.1} MB", bytes as f64 / 1e6), true)
    } else if exceeds(limits.max_images) {
        (
            format!("in a request of more than {} images", limits.max_images?),
            true,
        )
    } else {
        let side = limits.many_images_max_side.filter(|&most| edge > most)?;
        let refusal = format!(
            "once a request holds more than {} images, for being over {side} px",
            limits.many_images?
        );
        (refusal, exceeds(limits.many_images))
    };
    let finding = if now && images.is_some() {
        Finding::fault
    } else {
        Finding::note
    };
    let message =
        format!("The provider's published limits predict that {size} is refused {refusal}.");
    Some(finding(
        Code::ProviderLimit,
        Stage::Provider,
        message,
        "Send a smaller image, or keep fewer in the history.",
    ))
}

pub fn provider_resizes(rule: &Rule, size: Size) -> Option<Finding> {
    let delivered = rule
        .predict(size)
        .delivered
        .filter(|&delivered| delivered != size)?;
    let message = format!(
        "The published rule `{}` predicts that {size} reaches the model as {delivered}, so replies in pixels may land at {:.3} of their target.",
        rule.name,
        f64::from(delivered.width) / f64::from(size.width)
    );
    let untouched = rule
        .largest_untouched(size)
        .map_or(delivered, |(size, _)| size);
    Some(Finding::note(
        Code::ProviderResizes,
        Stage::Provider,
        message,
        format!("Send {untouched}; `calibrate` measures it."),
    ))
}

pub fn sizes_differ([one, other]: [(&str, Option<Size>); 2]) -> Option<Finding> {
    let said = |(what, size): (&str, Option<Size>)| {
        size.map_or(format!("{what} is dropped"), |size| {
            format!("{what} arrives as {size}")
        })
    };
    (one.1 != other.1).then(|| {
        Finding::fault(
            Code::SizeDependsOnContent,
            Stage::Resize,
            format!("What is delivered depends on the page: {}, and {}.", said(one), said(other)),
            "Look for a limit in bytes, and stay under it with JPEG or a fixed size; no one factor maps clicks back otherwise.",
        )
    })
}

/// The first finding of each code.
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
