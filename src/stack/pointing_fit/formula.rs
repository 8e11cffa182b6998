//! A correction, written as a line that a user can copy into an agent.

use optotype_base::geom::{OnScreen, Transform};

use crate::stack::pointing::Order;

pub fn formula(to_tap: &Transform<(), OnScreen>, order: Order) -> String {
    let [[x_gain, x_by_y, x_offset], [y_by_x, y_gain, y_offset]] = to_tap.matrix();
    let x_index = usize::from(order == Order::Yx);
    let y_index = 1 - x_index;
    // A quarter turn swaps the axes.
    let is_turned = x_by_y != 0.0;
    let terms = if is_turned {
        [
            term(y_index, x_by_y, x_offset),
            term(x_index, y_by_x, y_offset),
        ]
    } else {
        [
            term(x_index, x_gain, x_offset),
            term(y_index, y_gain, y_offset),
        ]
    };
    format!("tap_pt = ({})", terms.join(", "))
}

fn term(index: usize, gain: f64, offset: f64) -> String {
    // An offset that rounds to zero is added, not subtracted.
    let sign = if offset <= -0.05 { '-' } else { '+' };
    format!("reply[{index}] * {gain:.4} {sign} {:.1}", offset.abs())
}
