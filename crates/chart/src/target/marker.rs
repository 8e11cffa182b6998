//! A marker: a lettered disc whose place is known.

use optotype_base::geom::{Point, Transform};
use serde::{Deserialize, Serialize};

/// The centre of a lettered disc, in the space `S`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct Marker<S> {
    /// The letter in the disc.
    pub label: String,
    /// Its centre.
    #[serde(flatten)]
    pub at: Point<S>,
}

impl<S: Copy> Marker<S> {
    /// The same marker, where `map` puts it.
    pub fn mapped<T>(&self, map: &Transform<S, T>) -> Marker<T> {
        Marker {
            label: self.label.clone(),
            at: map.apply(self.at),
        }
    }
}
