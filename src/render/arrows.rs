//! Arrows from where clicks were meant to land to where they did, to be laid over a screenshot.

use maud::{Markup, html};
use optotype_base::geom::{Delivered, Point, Size};

/// It shows on light and dark screenshots alike.
const COLOUR: &str = "#f0148c";

pub struct Arrow {
    pub from: Point<Delivered>,
    pub to: Point<Delivered>,
    /// Its end was worked out, and not seen.
    pub is_predicted: bool,
}

/// The contents of an SVG whose units are the image's pixels. A ring marks each target.
pub fn drawn(size: Size, arrows: &[Arrow]) -> Markup {
    let width = f64::from(size.long_edge()) / 260.0;
    let tenths = |value: f64| format!("{value:.1}");
    html! {
        marker id="tip" viewBox="0 0 6 6" refX="5" refY="3" markerWidth="4" markerHeight="4" orient="auto" {
            path d="M0 0L6 3L0 6z" fill=(COLOUR) {}
        }
        g fill="none" stroke=(COLOUR) stroke-width=(tenths(width)) {
            @for Arrow { from, to, is_predicted } in arrows {
                circle cx=(tenths(from.x)) cy=(tenths(from.y)) r=(tenths(6.0 * width)) {}
                line x1=(tenths(from.x)) y1=(tenths(from.y)) x2=(tenths(to.x)) y2=(tenths(to.y))
                    stroke-dasharray=[is_predicted.then(|| tenths(3.0 * width))] marker-end="url(#tip)" {}
            }
        }
    }
}
