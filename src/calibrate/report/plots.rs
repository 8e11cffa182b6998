//! Accuracy against text size, as inline SVG.

use maud::{Markup, html};

use crate::stack::reading::Reading;

const CURVE_STEPS: u32 = 80;

fn tenths(value: f64) -> String {
    format!("{value:.1}")
}

/// Text size across, on a logarithmic scale, and the share read up.
struct Axes {
    smallest_ln_pt: f64,
    largest_ln_pt: f64,
}

impl Axes {
    fn span(&self) -> f64 {
        self.largest_ln_pt - self.smallest_ln_pt
    }

    fn x(&self, pt: f64) -> String {
        tenths(48.0 + 290.0 * (pt.ln() - self.smallest_ln_pt) / self.span())
    }

    fn y(&self, share: f64) -> String {
        tenths(190.0 - 175.0 * share)
    }

    /// Those of the sizes that have room for a label.
    fn spaced_out(&self, sizes: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sizes: Vec<f64> = sizes.collect();
        sizes.dedup_by(|next, kept| (*kept / *next).ln() < 0.11 * self.span());
        sizes
    }

    fn points(&self, sizes_and_shares: impl Iterator<Item = (f64, f64)>) -> String {
        sizes_and_shares
            .map(|(pt, share)| format!("{},{} ", self.x(pt), self.y(share)))
            .collect()
    }
}

/// Accuracy against size.
pub fn accuracy(
    model: Option<&Reading>,
    observer: Option<&Reading>,
    need_pt: f64,
    unit: &str,
) -> Markup {
    let Some(Reading { by_size, .. }) = model.or(observer).filter(|it| it.by_size.len() > 1) else {
        return html! { p.quiet { "Fewer than two sizes were measured." } };
    };
    let axes = Axes {
        smallest_ln_pt: by_size[by_size.len() - 1].pt.ln(),
        largest_ln_pt: by_size[0].pt.ln(),
    };
    html! {
        svg width="350" viewBox="0 0 350 232" role="img"
            aria-label="Share of strings read at each text size"
        {
            @for (share, label) in [(0.0, "0%"), (0.5, "50%"), (0.9, "90%")] {
                line.rule x1="38" x2="346" y1=(axes.y(share)) y2=(axes.y(share)) {}
                text x="32" y=(axes.y(share - 0.02)) text-anchor="end" { (label) }
            }
            line.aim x1=(axes.x(need_pt)) x2=(axes.x(need_pt)) y1="8" y2="192" {}
            @for pt in axes.spaced_out(by_size.iter().map(|size| size.pt)) {
                text x=(axes.x(pt)) y="207" text-anchor="middle" { (pt) }
            }
            text x="193" y="225" text-anchor="middle" { "text size, " (unit) }
            @if let Some(observer) = observer { (observer_line(&axes, observer)) }
            @if let Some(model) = model { (model_curve(&axes, model)) }
        }
    }
}

fn observer_line(axes: &Axes, reading: &Reading) -> Markup {
    let shares = reading
        .by_size
        .iter()
        .filter_map(|size| Some((size.pt, size.accuracy.value?)));
    html! {
        polyline.reference points=(axes.points(shares)) stroke-width="2" stroke-dasharray="5 3" {}
    }
}

fn model_curve(axes: &Axes, reading: &Reading) -> Markup {
    let curve = reading.curve;
    let fitted = (0..=CURVE_STEPS).map(|step| {
        let pt =
            (axes.smallest_ln_pt + axes.span() * f64::from(step) / f64::from(CURVE_STEPS)).exp();
        let odds_of_a_miss = (curve.midpoint_pt / pt).powf(1.0 / curve.width);
        (pt, (1.0 - curve.lapse) / (1.0 + odds_of_a_miss))
    });
    html! {
        polyline.mark points=(axes.points(fitted)) stroke-width="1.5" {}
        @for size in &reading.by_size {
            @let x = axes.x(size.pt);
            @let [low, high] = size.accuracy.interval.map(|end| axes.y(end));
            line.mark.interval x1=(x) x2=(x) y1=(low) y2=(high) {}
            circle.mark cx=(x) cy=(axes.y(size.accuracy.value.unwrap_or(0.0))) r="3" {}
        }
    }
}
