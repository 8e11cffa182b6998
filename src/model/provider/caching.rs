//! How a model's provider caches a prompt.

use crate::model::{cache_rates, generation};

#[derive(Clone, Copy)]
pub struct Caching {
    /// These two are multiples of the price of input.
    pub read: f64,
    pub write: f64,
    /// It caches only what a `cache_control` covers.
    pub needs_marks: bool,
}

impl Caching {
    /// `None` if no discount is known.
    pub fn of(model: &str) -> Option<Self> {
        let needs_marks = generation::claude(model).is_some();
        let is_charged = needs_marks || cache_rates::writes_unasked(model);
        Some(Self {
            read: cache_rates::read(model).filter(|&rate| rate < 1.0)?,
            write: if is_charged { cache_rates::WRITE } else { 1.0 },
            needs_marks,
        })
    }
}
