//! Which targets can fairly be asked about, of someone who sees only the picture.

use optotype_base::pattern;
use unicode_segmentation::UnicodeSegmentation;

use crate::device::screenful::Target;

const LONGEST_NAME: usize = 80;

/// Clears each name that does not pick out one thing, and each state that a name tells.
/// `prose` is all that is written on the screenful.
pub fn keep_only_fair_questions(targets: &mut [Target], prose: &str) {
    let prose = words_of(prose);
    let names = Vec::from_iter(targets.iter().map(|target| words_of(&target.name)));
    for (target, name) in targets.iter_mut().zip(&names) {
        if tells_state(&target.name) {
            target.is_on = None;
        }
        let is_alone = || {
            let written = prose.windows(name.len()).filter(|it| it == name).count();
            let namesakes = names.iter().filter(|it| *it == name).count();
            written <= usize::from(!target.is_icon) && namesakes == 1
        };
        let can_be_told = !target.is_icon || has_a_usual_sign(&target.name);
        if name.is_empty() || !is_name(&target.name) || !can_be_told || !is_alone() {
            target.name.clear();
        }
    }
}

fn words_of(text: &str) -> Vec<String> {
    text.unicode_words().map(str::to_lowercase).collect()
}

/// A number or a lone letter could as well be a count, a date or a box's label.
fn is_name(name: &str) -> bool {
    pattern!(r"\p{L}\p{M}*\p{L}|\p{Han}|\p{Hangul}").is_match(name)
        && name.chars().count() <= LONGEST_NAME
}

/// An icon's name is not on the screen, so only its picture can tell it. "Close" has a sign that
/// everyone knows, and "Date range" has none.
fn has_a_usual_sign(name: &str) -> bool {
    let usual = pattern!(
        r"(?i)^(add|back|close|copy|delete|download|edit|filter|help|home|menu|notifications|pause|play|print|refresh|save|search|settings|share|upload)$"
    );
    usual.is_match(name.trim())
}

/// "On" is a state at either end of a label, and a preposition in its middle.
fn tells_state(name: &str) -> bool {
    let anywhere = pattern!(
        r"(?i)\b((un|de)?(checked|ticked|selected|activated)|(en|dis)abled|(in)?active|(is|turned|switched|toggled) (on|off))\b"
    );
    let at_an_end =
        pattern!(r"(?i)^\W*(on|off|yes|no|true|false)\b|\b(on|off|yes|no|true|false)\W*$");
    anywhere.is_match(name) || at_an_end.is_match(name)
}

#[cfg(test)]
mod tests {
    use super::has_a_usual_sign;

    #[test]
    fn only_icons_that_everyone_knows_are_asked_for() {
        assert!(has_a_usual_sign("Close") && has_a_usual_sign("search"));
        for name in ["Contacts", "Date range", "Copy item path to clipboard"] {
            assert!(!has_a_usual_sign(name), "{name}");
        }
    }
}
