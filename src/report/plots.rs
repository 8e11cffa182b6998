//! The report's two kinds of plot, as inline SVG.

use maud::{Markup, html};
use optotype_base::geom::{Delivered, Point, Size};

use crate::analysis::reading::Reading;

const MODEL: &str = "#1763c6";
const OBSERVER: &str = "#8c959f";
const MISS: &str = "#d6336c";

fn tenths(value: f64) -> String {
    format!("{value:.1}")
}

/// Accuracy against size, on a logarithmic axis.
pub fn accuracy(model: Option<&Reading>, observer: Option<&Reading>, need_pt: f64) -> Markup {
    let Some(sizes) = model.or(observer).map(|reading| &reading.by_size) else {
        return html! { p.quiet { "Not measured." } };
    };
    let (low, high) = (sizes[sizes.len() - 1].pt.ln(), sizes[0].pt.ln());
    let x = |pt: f64| tenths(48.0 + 290.0 * (pt.ln() - low) / (high - low));
    let y = |share: f64| tenths(190.0 - 175.0 * share);
    let path = |points: &mut dyn Iterator<Item = (f64, f64)>| {
        points
            .map(|(pt, share)| format!("{},{} ", x(pt), y(share)))
            .collect::<String>()
    };
    html! {
        svg width="350" height="232" role="img" aria-label="Share of strings read at each text size" {
            @for (share, label) in [(0.0, "0%"), (0.5, "50%"), (0.9, "90%")] {
                line x1="38" x2="346" y1=(y(share)) y2=(y(share)) stroke="#e3e6ea" {}
                text x="32" y=(y(share - 0.02)) text-anchor="end" { (label) }
            }
            line x1=(x(need_pt)) x2=(x(need_pt)) y1="8" y2="192" stroke="#b57b00" stroke-dasharray="2 3" {}
            @for size in sizes { text x=(x(size.pt)) y="207" text-anchor="middle" { (size.pt) } }
            text x="193" y="225" text-anchor="middle" { "text size, pt" }
            @if let Some(observer) = observer {
                polyline points=(path(&mut observer.by_size.iter().filter_map(|size| Some((size.pt, size.accuracy.value?)))))
                    fill="none" stroke=(OBSERVER) stroke-width="2" stroke-dasharray="5 3" {}
            }
            @if let Some(model) = model {
                @let curve = model.curve;
                @let fitted = |pt: f64| (pt, (1.0 - curve.lapse) / (1.0 + (curve.midpoint_pt / pt).powf(1.0 / curve.width)));
                polyline points=(path(&mut (0..=80).map(|step| fitted((low + (high - low) * f64::from(step) / 80.0).exp()))))
                    fill="none" stroke=(MODEL) stroke-width="1.5" {}
                @for size in &model.by_size {
                    line x1=(x(size.pt)) x2=(x(size.pt)) y1=(y(size.accuracy.interval[0])) y2=(y(size.accuracy.interval[1])) stroke=(MODEL) opacity="0.3" {}
                    circle cx=(x(size.pt)) cy=(y(size.accuracy.value.unwrap_or(0.0))) r="3.5" fill=(MODEL) {}
                }
            }
        }
    }
}

/// An arrow from each marker to where the reply fell, to be laid over the chart.
pub fn miss_arrows(
    size: Size,
    arrows: impl Iterator<Item = (Point<Delivered>, Point<Delivered>)>,
) -> Markup {
    let stroke = f64::from(size.long_edge()) / 350.0;
    html! {
        svg viewBox={ "0 0 " (size.width) " " (size.height) } width="100%" height="100%" role="img" aria-label="Miss arrows" {
            marker id="tip" viewBox="0 0 6 6" refX="5" refY="3" markerWidth="4" markerHeight="4" orient="auto" {
                path d="M0 0L6 3L0 6z" fill=(MISS) {}
            }
            @for (marker, reply) in arrows {
                line x1=(tenths(marker.x)) y1=(tenths(marker.y)) x2=(tenths(reply.x)) y2=(tenths(reply.y))
                    stroke=(MISS) stroke-width=(tenths(stroke)) marker-end="url(#tip)" {}
            }
        }
    }
}
