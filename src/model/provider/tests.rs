use optotype_base::geom::Size;

use super::*;
use crate::model::spec::ModelSpec;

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
fn a_grid_is_filled_as_in_the_tests_of_gemmas_processor() {
    for (factor, max_tokens, sent, delivered) in [
        (16.0, 256.0, [256, 256], [256, 256]),
        (16.0, 256.0, [512, 512], [256, 256]),
        (10.0, 200.0, [10000, 25], [2000, 10]),
        (96.0, 64.0, [34, 2785], [96, 6144]),
    ] {
        let size = sizes::fill_grid(sent.into(), factor, max_tokens);
        assert_eq!(size, Size::from(delivered), "{sent:?}");
    }
}

#[test]
fn gemma_brings_small_and_large_images_to_one_size() {
    let rules = ProviderRules::load(None).unwrap();
    for (name, delivered, tokens) in [
        ("gemma-3", Size::new(896, 896), 256),
        ("gemma-3n", Size::new(768, 768), 256),
        ("gemma-4", Size::new(1056, 576), 264),
    ] {
        for sent in [Size::new(320, 180), Size::new(1920, 1080)] {
            let predicted = rules.named(name).unwrap().predict(sent);
            assert_eq!(predicted.delivered, Some(delivered), "{name} {sent}");
            assert_eq!(predicted.tokens, tokens, "{name} {sent}");
        }
    }
}

fn rule_for(model: &str) -> Option<Rule> {
    let rules = ProviderRules::load(None).unwrap();
    rules
        .for_model(&ModelSpec::named(model.parse().unwrap()))
        .unwrap()
}

#[test]
fn a_models_name_chooses_its_rule_however_a_gateway_spells_it() {
    for (model, rule) in [
        ("anthropic/claude-opus-4-6", "claude-standard"),
        ("anthropic/claude-haiku-4-5-20251001", "claude-standard"),
        ("anthropic/claude-sonnet-4-20250514", "claude-standard"),
        ("anthropic/claude-3-7-sonnet-latest", "claude-standard"),
        ("anthropic/claude-opus-4-5@20251101", "claude-standard"),
        (
            "anthropic/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "claude-standard",
        ),
        (
            "anthropic/global.anthropic.claude-opus-4-6-v1",
            "claude-standard",
        ),
        ("openai/claude-4-sonnet", "claude-standard"),
        ("openai/claude-4.5-haiku", "claude-standard"),
        ("openai/databricks-claude-opus-4-1", "claude-standard"),
        ("openrouter/anthropic/claude-sonnet-4.5", "claude-standard"),
        (
            "openrouter/anthropic/claude-3.7-sonnet:thinking",
            "claude-standard",
        ),
        ("anthropic/claude-opus-4-7", "claude-high-res"),
        ("anthropic/claude-sonnet-5-5", "claude-high-res"),
        ("anthropic/claude-opus-5-6", "claude-high-res"),
        ("anthropic/claude-fable-5-2@default", "claude-high-res"),
        (
            "openrouter/anthropic/claude-opus-4.8-fast",
            "claude-high-res",
        ),
        ("openai/gpt-4o-2024-08-06", "openai-tiles-4o"),
        ("openai/ft:gpt-4o-2024-08-06:acme::a1", "openai-tiles-4o"),
        ("openai/gpt-5.4-mini", "openai-patches-high"),
        ("openai/databricks-gpt-5-4", "openai-patches-high"),
        ("openai/gpt-6-astra", "openai-patches-original"),
        ("openai/gpt-6.3-astra", "openai-patches-original"),
        ("openai/azure/gpt-5.6-sol", "openai-patches-original"),
        ("openai/gpt-5.3-codex", "openai-patches-1536"),
        ("openai/gpt-5-mini-2025-08-07", "openai-5-mini"),
        ("openai/gpt-5-nano", "openai-5-nano"),
        ("gemini/gemini-4-argon", "gemini-4-high"),
        ("openrouter/google/gemini-4-neon", "gemini-4-high"),
        ("gemini/gemini-3.1-pro", "gemini-3-high"),
        ("gemini/gemini-flash-latest", "gemini-3-high"),
        ("openai/databricks-gemini-3-8-flash", "gemini-3-high"),
        ("gemini/gemini-2.5-flash-preview-09-2025", "gemini-tiles"),
        ("gemini/gemini-2.0-flash-001", "gemini-tiles"),
        ("gemini/gemma-4-31b-it", "gemma-4"),
        ("openai/gemma4:e4b", "gemma-4"),
        ("openrouter/google/gemma-3-27b-it:free", "gemma-3"),
        ("openai/gemma3:latest", "gemma-3"),
        ("openai/google/gemma-3n-E4B-it", "gemma-3n"),
        ("openai/Qwen/Qwen3-VL-8B-Instruct", "qwen3-vl"),
        ("openai/Qwen/Qwen3.8-27B", "qwen3-vl"),
        ("openai/ByteDance-Seed/UI-TARS-72B-DPO", "ui-tars-1.0"),
        ("openai/bytedance/ui-tars-1.5-7b", "ui-tars-1.5"),
        ("openai/qwen3.6:35b", "qwen3-vl"),
        ("openai/qwen3.7-plus", "qwen3-alibaba"),
        ("openai/qwen3.8-max-0902", "qwen3-alibaba"),
        ("openai/qwen4-max", "qwen4-high"),
        ("smolvlm", "smolvlm-delivered"),
        ("smolvlm-256m", "smolvlm-delivered"),
        ("openai/HuggingFaceTB/SmolVLM-256M-Instruct", "smolvlm"),
        ("openai/HuggingFaceTB/SmolVLM2-2.2B-Instruct", "smolvlm-2b"),
    ] {
        let found = rule_for(model).map(|rule| rule.name);
        assert_eq!(found.as_deref(), Some(rule), "{model}");
    }
}

#[test]
fn an_unknown_model_has_no_rule_rather_than_a_neighbours() {
    for model in [
        "openai/my-model",
        "anthropic/claude-mystery",
        "anthropic/claude-opus-9",
        "anthropic/claude-opus-4-10",
        "anthropic/claude-opus-5-9",
        "openai/gpt-60",
        "openai/gpt-7",
        "openai/gpt-5.9",
        "openai/gpt-5-9",
        "openai/gpt-6.9-x",
        "openai/gpt-4o-mini-tts",
        "openai/o1-preview",
        "openai/o3-mini",
        "gemini/gemini-5-pro",
        "gemini/gemini-30",
        "gemini/gemini-3-pro-image-preview",
        "gemini/gemini-4-live",
        "openai/gemma3:1b",
        "openai/qwen5-vl",
        "openai/qwen3-8b",
        "openai/qwen3.7-max",
        "openai/HuggingFaceTB/SmolVLM3-9B",
    ] {
        assert_eq!(rule_for(model), None, "{model}");
    }
}

#[test]
fn claude_takes_fewer_images_with_a_200k_context() {
    for (model, most) in [
        ("anthropic/claude-haiku-4-5", 100),
        ("anthropic/claude-opus-4-6", 600),
        ("anthropic/claude-sonnet-5-6", 600),
    ] {
        let limits = rule_for(model).unwrap().limits;
        assert_eq!(limits.max_images, Some(most), "{model}");
    }
}
