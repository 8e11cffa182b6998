//! Text that arrives too small for any reader.

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_chart::observer::Inspection;
use optotype_chart::target::DEFAULT_NEED_PT;

use crate::model::provider::Rule;

/// Em sizes. The best reader in docs/results.md read 28 of 45 strings under the first, and 85% or
/// more at the second.
const FLOOR_PX: f64 = 4.0;
const READ_PX: f64 = 4.4;

finding! {
    /// Ordinary small text, of 11 pt, reaches the model at under 4 px. There the best model that
    /// we [measured](results.md) misread over a third of its strings. `calibrate` finds what yours
    /// needs, which may be much more.
    pub TextTooSmall<'a>(px_per_pt: f64, cause: String, remedy: &'a str) = "text_too_small", Note at Resize;
    message(
        "Text under {:.0} pt is too small to read: {cause}, {DEFAULT_NEED_PT} pt is {:.1} px, \
         and no model that we measured reads under {FLOOR_PX} px reliably.",
        (FLOOR_PX / px_per_pt).ceil(),
        (10.0 * DEFAULT_NEED_PT * px_per_pt).floor() / 10.0
    );
    fix("{remedy}");
}

pub fn too_small(seen: &Inspection, rule: Option<&Rule>) -> Option<Finding> {
    let page = seen.chart.as_ref()?.screen;
    let [across, down] = page.to_pixels().then(&seen.matrix?).gains();
    // A stretch takes from one side what it gives to the other.
    let px_per_pt = (across * down).sqrt();
    let sent = seen.image.size;
    let needed_edge = f64::from(sent.long_edge()) * READ_PX / (DEFAULT_NEED_PT * px_per_pt);

    let predicted = rule.and_then(|rule| rule.predict(sent).delivered);
    let shrunk = predicted.filter(|size| size.area() < sent.area());
    let kept = shrunk.map_or(1.0, |size| (size.area() as f64 / sent.area() as f64).sqrt());
    if DEFAULT_NEED_PT * px_per_pt * kept >= FLOOR_PX {
        return None;
    }
    let (cause, remedy) = match shrunk {
        // Rounding to whole patches is no limit.
        Some(size) if kept < 0.95 => (
            format!("once the provider's published rule has shrunk {sent} to {size}"),
            "Ask the provider for more detail, or capture a smaller window.".into(),
        ),
        _ => (
            format!("at {sent}"),
            format!(
                "Send a long edge of at least {:.0} px, or capture a smaller window.",
                (needed_edge / kept / 16.0).round() * 16.0
            ),
        ),
    };
    Some(TextTooSmall(px_per_pt * kept, cause, &remedy).raise())
}
