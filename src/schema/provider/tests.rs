use optotype_base::geom::Size;

use super::*;
use crate::schema::model::ModelSpec;

#[test]
fn rules_reproduce_the_published_vectors() {
    let rules = ProviderRules::load(None).unwrap();
    for (rule, sent, delivered, tokens) in [
        ("claude-standard", [200, 200], [200, 200], 64),
        ("claude-standard", [1000, 1000], [1000, 1000], 1296),
        ("claude-standard", [1092, 1092], [1092, 1092], 1521),
        ("claude-standard", [1920, 1080], [1456, 819], 1560),
        ("claude-standard", [3840, 2160], [1456, 819], 1560),
        // Anthropic's table says 1269; its stated algorithm rounds ties to even, and gives 1270.
        ("claude-standard", [2000, 1500], [1270, 952], 1564),
        ("claude-standard", [1075, 1520], [924, 1307], 1551),
        ("claude-high-res", [1920, 1080], [1920, 1080], 2691),
        ("claude-high-res", [2000, 1500], [2000, 1500], 3888),
        ("claude-high-res", [1075, 1520], [1075, 1520], 2145),
        ("claude-high-res", [3840, 2160], [2576, 1449], 4784),
        ("claude-high-res", [2356, 1530], [2356, 1530], 4675),
        (
            "openai-patches-uncapped-high",
            [1024, 1024],
            [1024, 1024],
            1229,
        ),
        (
            "openai-patches-uncapped-high",
            [4096, 512],
            [4096, 512],
            2458,
        ),
        (
            "openai-patches-uncapped-high",
            [2048, 2048],
            [1600, 1600],
            3000,
        ),
        ("openai-patches-1536", [1800, 2400], [1056, 1408], 1452),
        ("openai-tiles-4o", [1024, 1024], [768, 768], 765),
        ("openai-tiles-4o", [2048, 4096], [768, 1536], 1105),
        ("openai-tiles-4o-low", [4096, 8192], [256, 512], 85),
        ("qwen3-vl", [768, 400], [768, 384], 288),
        ("qwen3-vl", [800, 336], [800, 320], 250),
        ("qwen3-vl", [400, 400], [384, 384], 144),
        ("qwen3-vl", [640, 240], [640, 256], 160),
        ("qwen2.5-vl", [966, 560], [952, 560], 680),
        ("qwen3-vl-ollama", [235, 512], [704, 1536], 1056),
        ("qwen2.5-vl-ollama", [1320, 2868], [1204, 2632], 4042),
        ("smolvlm", [1920, 1080], [2048, 1536], 832),
        ("smolvlm-delivered", [706, 1535], [1024, 1536], 448),
    ] {
        let expected = Prediction {
            delivered: Some(delivered.into()),
            tokens,
        };
        assert_eq!(
            rules.named(rule).unwrap().predict(sent.into()),
            expected,
            "{rule} {sent:?}"
        );
    }
}

#[test]
fn geminis_tiles_are_counted_though_their_size_is_unpublished() {
    let rules = ProviderRules::load(None).unwrap();
    let rule = rules.named("gemini-tiles").unwrap();
    let predicted = rule.predict(Size::new(960, 540));
    assert_eq!(predicted.delivered, None);
    assert_eq!(predicted.tokens, 1548);
}

#[test]
fn the_largest_untouched_image_is_the_one_that_the_provider_would_make() {
    let rules = ProviderRules::load(None).unwrap();
    let rule = rules.named("claude-standard").unwrap();
    let (size, _) = rule.largest_untouched(Size::new(1920, 1080)).unwrap();
    assert_eq!(size, Size::new(1456, 819));
}

#[test]
fn a_models_name_chooses_its_rule_and_an_unknown_model_has_none() {
    let rules = ProviderRules::load(None).unwrap();
    for (model, rule) in [
        ("anthropic/claude-opus-4-6", Some("claude-standard")),
        (
            "anthropic/claude-haiku-4-5-20251001",
            Some("claude-standard"),
        ),
        (
            "anthropic/claude-sonnet-4-20250514",
            Some("claude-standard"),
        ),
        (
            "openrouter/anthropic/claude-sonnet-4.5",
            Some("claude-standard"),
        ),
        ("anthropic/claude-opus-4-7", Some("claude-high-res")),
        ("anthropic/claude-sonnet-5-5", Some("claude-high-res")),
        ("openai/gpt-4o-2024-08-06", Some("openai-tiles-4o")),
        ("openai/gpt-5.4-mini", Some("openai-patches-high")),
        ("openai/gpt-6-astra", Some("openai-patches-original")),
        ("openai/Qwen/Qwen3-VL-8B-Instruct", Some("qwen3-vl")),
        (
            "openai/HuggingFaceTB/SmolVLM-256M-Instruct",
            Some("smolvlm"),
        ),
        ("gemini/gemini-3.1-pro", Some("gemini-3-high")),
        ("openai/gpt-5-nano", None),
        ("openai/my-model", None),
    ] {
        let found = rules
            .for_model(&ModelSpec::named(model.parse().unwrap()))
            .unwrap();
        assert_eq!(
            found.as_ref().map(|rule| rule.name.as_str()),
            rule,
            "{model}"
        );
    }
}
