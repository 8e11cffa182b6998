//! Which source pixels make each resized pixel, and in what shares. The rounding is Pillow's, so the pixels are too.

use std::f64::consts::PI;

use super::Filter;

/// A weight of 1 is two to this power.
pub const PRECISION: i32 = 22;

/// The weights of neighbouring source pixels, from `first` on.
pub struct Taps {
    pub first: usize,
    pub weights: Vec<i32>,
}

impl Taps {
    pub fn end(&self) -> usize {
        self.first + self.weights.len()
    }
}

/// The taps of each of `to` pixels along an axis that had `from`.
pub fn along_axis(from: u32, to: u32, filter: Filter) -> Vec<Taps> {
    let scale = f64::from(from) / f64::from(to);
    let centres = (0..to).map(|pixel| (f64::from(pixel) + 0.5) * scale);
    let Some((reach, shape)) = kernel(filter).filter(|_| from != to) else {
        return centres
            .map(|centre| Taps {
                first: centre as usize,
                weights: vec![1 << PRECISION],
            })
            .collect();
    };
    let (reach, narrowing) = (reach * scale.max(1.0), 1.0 / scale.max(1.0));
    let taps = |centre: f64| {
        let sources =
            (centre - reach + 0.5) as usize..((centre + reach + 0.5) as usize).min(from as usize);
        let shares: Vec<f64> = sources
            .clone()
            .map(|source| shape((source as f64 - centre + 0.5) * narrowing))
            .collect();
        let total: f64 = shares.iter().sum();
        let fixed = |share: &f64| (share / total * f64::from(1 << PRECISION)).round() as i32;
        Taps {
            first: sources.start,
            weights: shares.iter().map(fixed).collect(),
        }
    };
    centres.map(taps).collect()
}

type Shape = fn(f64) -> f64;

/// How far a filter reaches, and its shape.
fn kernel(filter: Filter) -> Option<(f64, Shape)> {
    Some(match filter {
        Filter::Nearest => return None,
        Filter::Box => (0.5, |x| f64::from(x > -0.5 && x <= 0.5)),
        Filter::Bilinear => (1.0, |x| (1.0 - x.abs()).max(0.0)),
        Filter::Bicubic => (2.0, |x| match x.abs() {
            near @ ..1.0 => (1.5 * near - 2.5) * near * near + 1.0,
            far @ ..2.0 => -0.5 * (((far - 5.0) * far + 8.0) * far - 4.0),
            _ => 0.0,
        }),
        Filter::Lanczos => (3.0, |x| {
            if x.abs() < 3.0 {
                sinc(x) * sinc(x / 3.0)
            } else {
                0.0
            }
        }),
    })
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 {
        1.0
    } else {
        (PI * x).sin() / (PI * x)
    }
}
