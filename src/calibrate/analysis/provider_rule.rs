//! A provider's published rule, as it bears on one screen.

use optotype_base::geom::Size;
use serde::Serialize;

use crate::model::provider::Rule;

#[derive(Serialize)]
pub struct ProviderRule {
    pub name: String,
    pub date: String,
    pub source: String,
    pub largest_untouched: Option<Size>,
    pub largest_untouched_max_edge: Option<u32>,
}

impl ProviderRule {
    pub fn of(rule: &Rule, screen: Size) -> Self {
        let largest = rule.largest_untouched(screen);
        Self {
            name: rule.name.clone(),
            date: rule.date.clone(),
            source: rule.source.clone(),
            largest_untouched: largest.map(|(size, _)| size),
            largest_untouched_max_edge: largest.and_then(|(_, edge)| edge),
        }
    }

    /// The start of a fix: the size to send so that the provider resizes nothing.
    pub fn advice(&self) -> Option<String> {
        let size = self.largest_untouched?;
        let edge = match self.largest_untouched_max_edge {
            Some(edge) => format!(" (max edge {edge})"),
            None => String::new(),
        };
        Some(format!(
            "Send {size}{edge}, the largest size that `{}` leaves alone",
            self.name
        ))
    }
}

/// The screen's own long edge, where no rule says less.
pub fn largest_edge_left_alone(rule: Option<&Rule>, screen: Size) -> u32 {
    let untouched = rule.and_then(|rule| rule.largest_untouched(screen));
    let edge = untouched.map(|(size, edge)| edge.unwrap_or(size.long_edge()));
    edge.unwrap_or(u32::MAX).min(screen.long_edge())
}
