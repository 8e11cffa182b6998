//! Whether the text of a user's page has become smaller or fainter, as against merely other words.
//!
//! Other words change how much there is of each style. A restyling brings a style that was not
//! there, or empties one that was.

use optotype_base::json::items;
use serde_json::Value;

/// A style matters if it has this share of a page's characters.
const REAL_SHARE: f64 = 0.05;
/// And a new one if it has this many too, which a badge or a mark has not.
const FEWEST_CHARACTERS: f64 = 40.0;
/// Values within these factors are the same style. What is found in pixels varies with the words.
const SAME_SIZE: f64 = 1.03;
const SAME_ESTIMATED_SIZE: f64 = 1.08;
const SAME_CONTRAST: f64 = 1.2;

/// Each size or contrast, lowest first, with its characters.
struct Styles {
    characters: Vec<(f64, f64)>,
    same_within: f64,
}

impl Styles {
    fn of(pairs: &Value, same_within: f64) -> Self {
        let pair = |it: &Value| it[0].as_f64().zip(it[1].as_f64());
        let characters = items(pairs).iter().filter_map(pair).collect();
        Self {
            characters,
            same_within,
        }
    }

    fn count(&self, is_chosen: impl Fn(f64) -> bool) -> f64 {
        let chosen = self.characters.iter().filter(|it| is_chosen(it.0));
        chosen.fold(0.0, |all, it| all + it.1)
    }

    fn share(&self, is_chosen: impl Fn(f64) -> bool) -> f64 {
        self.count(is_chosen) / self.count(|_| true).max(1.0)
    }

    fn share_like(&self, value: f64) -> f64 {
        self.share(|it| it.max(value) <= self.same_within * it.min(value))
    }

    fn share_under(&self, value: f64) -> f64 {
        self.share(|it| it * self.same_within < value)
    }

    /// The lowest value that has this share at or under it.
    fn reaching(&self, share: f64) -> Option<f64> {
        let mut values = self.characters.iter().map(|it| it.0);
        values.find(|&value| self.share(|it| it <= value) >= share)
    }

    /// A value that text has dropped under, and the shares under it before and now.
    fn drop_to(&self, now: &Self) -> Option<(f64, [f64; 2])> {
        let (low, middle) = (self.reaching(REAL_SHARE)?, self.reaching(0.5)?);
        let is_new_and_low = |it: f64| it * self.same_within < low && self.share_like(it) == 0.0;
        let has_new_style = now.share(is_new_and_low) >= REAL_SHARE
            && now.count(is_new_and_low) >= FEWEST_CHARACTERS;
        // Headings come and go with the words, so only the lower half is held to this.
        let has_moved_down = |&value: &f64| {
            let held = self.share_like(value);
            let gained = now.share_under(value) - self.share_under(value);
            let is_emptied = now.share_like(value) < held / 10.0;
            value <= middle && held >= REAL_SHARE && is_emptied && gained >= held / 2.0
        };
        let moved = self.characters.iter().map(|it| it.0).rfind(has_moved_down);
        let value = moved.or(has_new_style.then_some(low))?;
        Some((value, [self, now].map(|it| 100.0 * it.share_under(value))))
    }
}

/// A sentence for each way in which a page's `text` is worse.
pub fn worsened(page: &str, unit: &str, was: &Value, is: &Value) -> Vec<String> {
    let has_estimates = [was, is].iter().any(|it| it["has_estimates"] == true);
    let same_size = if has_estimates {
        SAME_ESTIMATED_SIZE
    } else {
        SAME_SIZE
    };
    let drop_in =
        |key: &str, same| Styles::of(&was[key], same).drop_to(&Styles::of(&is[key], same));
    let smaller = drop_in("sizes", same_size).map(|(size, [before, now])| {
        format!("The text of {page} is smaller: {now:.0}% of it is under {size} {unit}, and {before:.0}% was.")
    });
    let fainter = drop_in("contrasts", SAME_CONTRAST).map(|(ratio, [before, now])| {
        format!(
            "The text of {page} is fainter: {now:.0}% of it has a contrast under {ratio}, \
             and {before:.0}% had."
        )
    });
    smaller.into_iter().chain(fainter).collect()
}

/// For a baseline that has its pages' sizes, and not how much there was of each. It may have seen
/// less of a page, so only the loss of its smallest size counts.
pub fn lost_its_smallest(before: &Value, now: &Value) -> Option<String> {
    let smallest = before["pages"]["smallest_text_pt"].as_f64()?;
    let sizes = items(&now["pages"]["text_sizes"]);
    let least = now["pages"]["smallest_text_pt"].as_f64()?;
    let is_kept = sizes.iter().any(|size| size["pt"] == smallest);
    (!is_kept && least * SAME_SIZE < smallest)
        .then(|| format!("The smallest text was {smallest} pt, and is now {least} pt."))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_smaller(was: &[(u32, u32)], is: &[(u32, u32)]) -> bool {
        !worsened("a", "pt", &json!({ "sizes": was }), &json!({ "sizes": is })).is_empty()
    }

    const PAGE: &[(u32, u32)] = &[(9, 8), (12, 100), (16, 800), (24, 92)];

    #[test]
    fn other_words_in_the_same_styles_are_not_smaller() {
        assert!(!is_smaller(
            PAGE,
            &[(9, 300), (12, 900), (16, 400), (24, 10)]
        ));
        assert!(!is_smaller(PAGE, &[(9, 8), (12, 100), (16, 800)]));
        assert!(!is_smaller(PAGE, &[(6, 2), (12, 100), (16, 800), (24, 92)]));
        assert!(!is_smaller(PAGE, &[(9, 8), (14, 100), (18, 800), (24, 92)]));
    }

    #[test]
    fn a_new_small_style_is_smaller_and_so_is_a_body_that_takes_the_footers_size() {
        assert!(is_smaller(
            PAGE,
            &[(9, 8), (10, 90), (12, 100), (16, 800), (24, 92)]
        ));
        assert!(is_smaller(PAGE, &[(9, 8), (12, 900), (24, 92)]));
    }
}
