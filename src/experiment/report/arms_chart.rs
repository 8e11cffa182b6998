//! An experiment's arms and the differences between them, each as a dot with its interval.

use maud::{Markup, html};
use optotype_stats::Estimate;

use crate::experiment::analysis::contrast::Contrast;
use crate::experiment::analysis::verdict::Verdict;
use crate::render::words::{difference, rate};

struct Row {
    label: String,
    estimate: Estimate,
}

/// The pass rates of the primary test's stratum, and the tests of its endpoint there.
pub fn chart(verdict: &Verdict) -> Markup {
    let Some(primary) = verdict.tests.first().map(|test| &test.comparison) else {
        return html! {};
    };
    let arms = verdict
        .arms
        .iter()
        .filter(|arm| arm.stratum == primary.stratum);
    let arms: Vec<Row> = arms
        .filter_map(|arm| {
            let (value, interval) = (arm.passed.value?, arm.passed.interval);
            let label = format!("{}: {}", arm.arm, rate(&arm.passed));
            Some(Row {
                label,
                estimate: Estimate { value, interval },
            })
        })
        .collect();
    let is_share = primary.endpoint.is_share();
    let scale = if is_share { 100.0 } else { 1.0 };
    let is_alike = |test: &&Contrast| {
        test.comparison.stratum == primary.stratum && test.comparison.endpoint == primary.endpoint
    };
    let gaps: Vec<Row> = verdict
        .tests
        .iter()
        .filter(is_alike)
        .filter_map(|it| gap(it, scale))
        .collect();
    let ends = gaps
        .iter()
        .flat_map(|row| row.estimate.interval)
        .map(f64::abs);
    let reach = if is_share {
        1.0
    } else {
        ends.fold(1.0, f64::max).ceil()
    };
    let unit = if is_share { ", in points" } else { "" };
    html! {
        @if !arms.is_empty() {
            figure {
                figcaption { "Trials passed, in stratum " (primary.stratum) }
                (rows(&arms, [0.0, 1.0], |share| format!("{}%", 100.0 * share)))
            }
        }
        @if !gaps.is_empty() {
            figure {
                figcaption { "The difference in " (primary.endpoint) (unit) }
                (rows(&gaps, [-reach, reach], |gap| format!("{}", scale * gap)))
            }
            p.quiet { "Bars are 95% intervals. The plan's own rules decide the verdict." }
        }
    }
}

fn gap(test: &Contrast, scale: f64) -> Option<Row> {
    let [a, b] = &test.comparison.arms;
    Some(Row {
        label: format!("{b} less {a}: {}", difference(test.difference, scale)),
        estimate: test
            .difference
            .filter(|it| it.interval.iter().all(|end| end.is_finite()))?,
    })
}

/// Each row's label is outside its picture, so that a long one can wrap.
fn rows(rows: &[Row], [least, most]: [f64; 2], written: impl Fn(f64) -> String) -> Markup {
    let x = |value: f64| format!("{:.1}%", 100.0 * (value - least) / (most - least));
    let ticks = [least, least.midpoint(most), most];
    html! {
        div.plotted.estimates {
            @for Row { label, estimate } in rows {
                @let [low, high] = estimate.interval.map(x);
                div { (label) }
                svg.plot height="18" role="img" aria-label="The estimate, with its interval" {
                    line.rule x1="0" x2="100%" y1="9" y2="9" {}
                    @for tick in ticks {
                        @let look = if tick == 0.0 && least < 0.0 { "aim" } else { "rule" };
                        line.(look) x1=(x(tick)) x2=(x(tick)) y1="0" y2="18" {}
                    }
                    line.mark.interval x1=(low) x2=(high) y1="9" y2="9" stroke-width="4" {}
                    circle.mark cx=(x(estimate.value)) cy="9" r="5" {}
                }
            }
            svg.plot height="24" {
                @for tick in ticks { text x=(x(tick)) y="14" text-anchor="middle" { (written(tick)) } }
            }
        }
    }
}
