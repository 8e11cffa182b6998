//! The image in whose pixels a model points, which is not always the one that was sent.

use optotype_base::geom::Size;

use crate::model::provider::Resize;
use crate::stack::pointing::Convention;

/// What the provider does to an image before it is pointed in. By default, nothing.
#[derive(Clone, Copy, Default)]
pub struct Sight(pub Option<Resize>);

impl Sight {
    pub fn of(self, sent: Size) -> Size {
        let resized = self.0.and_then(|resize| resize.predict(sent).delivered);
        resized.unwrap_or(sent)
    }

    /// Sent pixels per unit of a reply, on each axis.
    pub fn unit(self, convention: Convention, sent: Size) -> [f64; 2] {
        if convention != Convention::Pixels {
            return convention.unit(sent);
        }
        let seen = self.of(sent).sides();
        [0, 1].map(|axis| sent.sides()[axis] / seen[axis])
    }
}
