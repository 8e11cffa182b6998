//! What a hosted model's name tells of how it must be asked.
//!
//! A later generation is taken to be like the newest known one. A wrong guess here is refused by
//! the server and corrected, so it cannot give a wrong measurement.

use optotype_base::pattern;
use regex::Captures;

/// Major and minor.
type Version = (u32, u32);

fn version_in(found: &Captures<'_>) -> Option<Version> {
    let number = |name| found.name(name)?.as_str().parse().ok();
    Some((number("major")?, number("minor").unwrap_or(0)))
}

/// Gateways write `claude-opus-4-7`, `claude-opus-4.7` and `claude-4.7-opus`. A date is no version.
pub fn claude(name: &str) -> Option<Version> {
    let version = pattern!(r"(?i)claude-(?:[a-z]+-)?(?<major>\d)(?:[-.]?(?<minor>\d))?(?:\D|$)");
    version_in(&version.captures(name)?)
}

pub fn gpt(name: &str) -> Option<Version> {
    let version = pattern!(r"(?i)(?:^|[/.])gpt-(?<major>\d)(?:\.(?<minor>\d+))?(?:-|$)");
    version_in(&version.captures(name)?)
}

/// Whether a thinking block is valid only while all that came before it is unchanged.
pub fn binds_thinking(name: &str) -> bool {
    // Fable and Mythos began at 5.1, the others at 5.5, and none of those has a version between.
    claude(name).is_some_and(|version| version >= (5, 1))
}

pub fn refuses_temperature(name: &str) -> bool {
    claude(name).is_some_and(|version| version >= (4, 7))
}

/// Whether Chat Completions refuses this model, or refuses it tools while it reasons.
pub fn needs_responses(name: &str) -> bool {
    let only_there = pattern!(
        r"(?i)(?:^|/)(?:(?:gpt|o\d)-(?:.*-)?(?:pro|codex|cyber|daybreak|rosalind|deep-research)\b|computer-use)"
    );
    only_there.is_match(name) || gpt(name).is_some_and(|version| version >= (5, 6))
}

/// Whether Responses can be asked for this model's reasoning. One that has none refuses that.
pub fn may_reason(name: &str) -> bool {
    !pattern!(r"(?i)(?:^|/)gpt-[34]").is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_holds_only_for(test: fn(&str) -> bool, these: &str, not_those: &str) {
        for name in these.split_whitespace() {
            assert!(test(name), "{name}");
        }
        for name in not_those.split_whitespace() {
            assert!(!test(name), "{name}");
        }
    }

    #[test]
    fn claudes_version_is_read_from_any_spelling() {
        assert_holds_only_for(
            binds_thinking,
            "claude-fable-5-1 claude-opus-5-6 us.anthropic.claude-haiku-5-5-v1:0 claude-5.5-sonnet",
            "claude-opus-5 claude-fable-5-20260301 claude-opus-4-8 claude-3-5-sonnet opus",
        );
        assert_holds_only_for(
            refuses_temperature,
            "claude-opus-4-7 anthropic/claude-sonnet-5 claude-opus-4-8@default",
            "claude-sonnet-4-20250514 claude-haiku-4-5-20251001 claude-opus-41 claude-3-7-sonnet",
        );
    }

    #[test]
    fn responses_is_for_the_models_that_need_it() {
        assert_holds_only_for(
            needs_responses,
            "gpt-5.6-sol gpt-6-astra gpt-6.1-sol gpt-5.5-pro-2026-04-23 gpt-5.1-codex-max o3-pro \
             gpt-daybreak-blue-latest openai/gpt-6-luna computer-use-preview",
            "gpt-5.5 gpt-5.4-mini gpt-4o gpt-35-turbo gpt-oss-120b gemini-3-pro qwen3-vl gpt-proxy",
        );
    }
}
