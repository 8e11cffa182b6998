//! Sizes and factors in the text beside a screenshot, which a model would believe.

use optotype_base::finding;
use optotype_base::finding::{Finding, Stage};
use optotype_base::geom::Size;
use optotype_base::pattern;
use optotype_chart::screen::Screen;
use regex::Captures;

/// A stated figure may be rounded by this share.
const ROUNDING: f64 = 0.012;

finding! {
    FalseAdvice<'a>(said: &'a str, truth: String) = "wrong_claim", Fault at Capture | Click;
    message("The tool's text says `{said}`; {truth}.");
    fix("Correct that text or leave it out, since a model will act on it.");
}

/// What the text is held against.
pub struct Measured {
    /// As the tool sent it.
    pub image: Size,
    pub page: Screen,
    /// Of that image.
    pub px_per_pt: [f64; 2],
    pub whole_screen: bool,
    /// What a click's place must be multiplied by, from that image to the tool.
    pub factor: Option<[f64; 2]>,
}

/// The first statement that nothing measured agrees with.
pub fn contradicted(text: &str, measured: &Measured) -> Option<Finding> {
    wrong_image_size(text, measured)
        .or_else(|| wrong_factor(text, measured))
        .or_else(|| wrong_screen_size(text, measured))
        .or_else(|| wrong_scale(text, measured))
}

fn is_about(stated: f64, actual: f64) -> bool {
    (stated / actual - 1.0).abs() < ROUNDING
}

fn sides_in(found: &Captures<'_>) -> Option<[f64; 2]> {
    Some([found["width"].parse().ok()?, found["height"].parse().ok()?])
}

fn wrong_image_size(text: &str, measured: &Measured) -> Option<Finding> {
    let in_words = pattern!(concat!(
        r"(?i)\b(?:(?:image|screenshot)(?: (?:size|dimensions|resolution|taken|captured))?(?: is| at|:)?",
        r"|(?:displayed|shown) at|(?:resized|scaled|downscaled|reduced) to)",
        r" \(?(?<width>\d{2,5}) ?[x×] ?(?<height>\d{2,5})"
    ));
    let in_keys = pattern!(
        r#"(?i)"(?:image|screenshot)_?width": ?(?<width>\d+),\s*"\w+height": ?(?<height>\d+)"#
    );
    let mut statements = in_words
        .captures_iter(text)
        .chain(in_keys.captures_iter(text));
    let actual = measured.image.sides();
    let false_one = statements.find(|found| {
        sides_in(found)
            .is_some_and(|sides| (0..2).any(|axis| (sides[axis] - actual[axis]).abs() > 1.0))
    })?;
    // "Screenshot: 2560x1600, resized to 1280x800" states both its sizes.
    let is_also_right = text.contains(&measured.image.to_string());
    let truth = format!("the image is {}", measured.image);
    (!is_also_right).then(|| FalseAdvice(&false_one[0], truth).raise())
}

fn wrong_factor(text: &str, measured: &Measured) -> Option<Finding> {
    let advice = pattern!(r"(?i)\b(multiply|divide)\b[^.\n\d]{0,60}? by (\d+(?:\.\d+)?)");
    let found = advice.captures(text)?;
    let number: f64 = found[2].parse().ok()?;
    let is_division = found[1].eq_ignore_ascii_case("divide");
    let advised = if is_division { 1.0 / number } else { number };
    let factor = measured.factor?;
    let truth = format!(
        "clicks land only if they are multiplied by {:.3}",
        factor[0]
    );
    let fits = factor.iter().any(|&needed| is_about(advised, needed));
    (!fits).then(|| FalseAdvice(&found[0], truth).raise_at(Stage::Click))
}

/// It may be in points or in pixels, and of the page or of the screen.
fn wrong_screen_size(text: &str, measured: &Measured) -> Option<Finding> {
    let stated = pattern!(concat!(
        r"(?i)\b(?<what>original|viewport|screen|display|desktop)",
        r"(?: (?:size|resolution))?(?: is| was|:)? \(?(?<width>\d{2,5}) ?[x×] ?(?<height>\d{2,5})"
    ));
    let image = measured.image.sides();
    let in_points = [0, 1].map(|axis| image[axis] / measured.px_per_pt[axis]);
    let mut sizes = vec![image];
    for points in [in_points, measured.page.points()] {
        sizes.extend([points, points.map(|side| side * measured.page.scale())]);
    }
    sizes.extend(
        measured
            .factor
            .map(|by| [0, 1].map(|axis| image[axis] * by[axis])),
    );

    // A picture of the page alone says nothing of the monitor, nor one of one monitor of the rest.
    let found = stated.captures(text)?;
    let is_of_page = pattern!("(?i)original|viewport").is_match(&found["what"]);
    let is_true = |found: Captures<'_>| {
        let agrees =
            |size: &[f64; 2], sides: [f64; 2]| (0..2).all(|axis| is_about(sides[axis], size[axis]));
        sides_in(&found).is_none_or(|sides| sizes.iter().any(|size| agrees(size, sides)))
    };
    if !(is_of_page || measured.whole_screen) || stated.captures_iter(text).any(is_true) {
        return None;
    }
    let [width, height] = in_points;
    let truth = format!(
        "the screenshot shows {width:.0}x{height:.0} pt, at a device scale of {}",
        measured.page.scale()
    );
    Some(FalseAdvice(&found[0], truth).raise())
}

/// Tools mean several ratios by the word, so it is wrong only if it is none of them.
fn wrong_scale(text: &str, measured: &Measured) -> Option<Finding> {
    let stated = pattern!(concat!(
        r#"(?i)\b(?:scale(?:[ _]?factor)?|device[ _]?pixel[ _]?ratio|dpr)"#,
        r#"(?: is| of|"?:| ?=)? ?(\d+(?:\.\d+)?)(%?)"#
    ));
    let found = stated.captures(text)?;
    let number: f64 = found[1].parse().ok()?;
    let number = if found[2].is_empty() {
        number
    } else {
        number / 100.0
    };
    let scale = measured.page.scale();
    let mut ratios = vec![scale];
    ratios.extend(
        measured
            .px_per_pt
            .iter()
            .flat_map(|&pixels| [pixels, pixels / scale]),
    );
    ratios.extend(measured.factor.into_iter().flatten());
    if ratios
        .iter()
        .any(|&ratio| is_about(number, ratio) || is_about(number, 1.0 / ratio))
    {
        return None;
    }
    let truth = format!(
        "the device's scale is {scale}, and the image has {:.3} px to a point",
        measured.px_per_pt[0]
    );
    Some(FalseAdvice(&found[0], truth).raise())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A 1280x800 page at scale 2, sent at 1024x640 by a tool whose clicks take points.
    fn is_contradicted(text: &str) -> bool {
        let measured = Measured {
            image: Size::new(1024, 640),
            page: "1280x800@2".parse().unwrap(),
            px_per_pt: [0.8; 2],
            whole_screen: true,
            factor: Some([1.25; 2]),
        };
        contradicted(text, &measured).is_some()
    }

    #[test]
    fn what_is_true_in_any_units_is_let_pass() {
        for text in [
            "[Image: original 2560x1600, displayed at 1024x640. Multiply coordinates by 1.25.]",
            "Screenshot: 2560x1600, resized to 1024x640 (scale 0.4; max 1568x1568)",
            r#"{"image_width": 1024, "image_height": 640, "scaleFactor": 2}"#,
            "Screen size is 1280x800. Divide x and y by 0.8.",
            "display 1920x1080, display 1280x800",
            "await page.screenshot({ scale: 'css' }); saved as page-2026.png",
        ] {
            assert!(!is_contradicted(text), "{text}");
        }
    }

    #[test]
    fn each_kind_of_false_figure_is_found() {
        for text in [
            "Screenshot size: 1280x800",
            r#"{"image_width": 2560, "image_height": 1600}"#,
            "Multiply all coordinates by 2.5 before clicking.",
            "Screen resolution: 1920×1080",
            "device pixel ratio: 3",
        ] {
            assert!(is_contradicted(text), "{text}");
        }
    }
}
