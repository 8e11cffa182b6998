use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use safetensors::tensor::Dtype;
use serde_json::json;

use super::tiny::Tiny;
use crate::text::Decoder;
use crate::weights::Weights;
use crate::{Computed, Message, Prompt, Role, SmolVlm, Stop};

fn ask(
    model: &SmolVlm,
    text: &str,
    image: Option<&[u8]>,
    max_tokens: usize,
) -> Computed<(Vec<u32>, Stop)> {
    let generated = model.generate(&Prompt {
        messages: vec![Message {
            role: Role::User,
            text,
            image,
        }],
        enlarge_images: false,
        grammar: None,
        max_tokens,
    })?;
    Ok((generated.tokens, generated.stop))
}

#[test]
fn a_sequences_logits_have_the_same_bits_whatever_shares_its_step() {
    let tiny = Tiny::new();
    let folder = tiny.write();
    let weights = Weights::open(&folder.path().join("weights")).unwrap();
    let config = serde_json::from_value(tiny.config["text_config"].clone()).unwrap();
    let decoder = Decoder::load(&weights, config).unwrap();
    let embed = |id: u32| decoder.embed(id % 90).unwrap();
    // Their lengths lie on both sides of a block of keys.
    let begin = |sequence: u32| {
        let mut cache = decoder.empty_cache();
        let prompt = Vec::from_iter((sequence..58 + 2 * sequence).map(embed));
        decoder.next_logits(&prompt, &mut [&mut cache]);
        cache
    };
    let step_alone = |it: u32| decoder.next_logits(&[embed(it)], &mut [&mut begin(it)]);
    let alone = Vec::from_iter((0..9).flat_map(step_alone));

    for count in 2..=9 {
        let mut caches = Vec::from_iter((0..count).map(begin));
        let input = Vec::from_iter((0..count).map(embed));
        let together = decoder.next_logits(&input, &mut Vec::from_iter(&mut caches));
        assert!(together == alone[..count as usize], "{count} together");
    }
}

#[test]
fn calls_from_many_threads_get_the_replies_that_they_get_alone() {
    let model = Tiny::new().load().unwrap();
    let mut png = Cursor::new(Vec::new());
    let pixels = RgbImage::from_fn(40, 30, |x, y| Rgb([6 * x as u8, 8 * y as u8, 0]));
    pixels.write_to(&mut png, ImageFormat::Png).unwrap();
    let call = |number: usize| {
        let text = format!("{number} ").repeat(number + 1);
        let image = number.is_multiple_of(8).then_some(&png.get_ref()[..]);
        ask(&model, &text, image, 3 * number).unwrap()
    };
    let alone = Vec::from_iter((0..16).map(call));
    assert_eq!(alone[0], (Vec::new(), Stop::Truncated));
    assert!(alone.iter().any(|(tokens, _)| tokens.len() > 10));

    std::thread::scope(|scope| {
        let call = &call;
        let calls = Vec::from_iter((0..16).map(|number| scope.spawn(move || call(number))));
        let together = Vec::from_iter(calls.into_iter().map(|it| it.join().unwrap()));
        assert_eq!(together, alone);
    });
}

#[test]
fn calls_may_wait_on_every_thread_of_the_global_pool() {
    let model = Tiny::new().load().unwrap();
    let replies = rayon::broadcast(|_| ask(&model, "1", None, 5));
    assert!(replies.iter().all(Result::is_ok));
}

#[test]
fn a_call_that_fails_leaves_the_model_answering() {
    let model = Tiny::new().load().unwrap();
    let error = |text: &str| ask(&model, text, None, 5).unwrap_err().to_string();
    assert_eq!(error("beyond"), "the weights have no token 100");
    assert!(error(&"1 ".repeat(200)).contains("too long"));
    assert!(ask(&model, "1", None, 5).is_ok());
}

#[test]
fn the_same_values_in_any_type_of_float_give_the_same_reply() {
    let [first, second, third] = [Dtype::BF16, Dtype::F16, Dtype::F32].map(|dtype| {
        let mut tiny = Tiny::new();
        tiny.dtype = dtype;
        ask(&tiny.load().unwrap(), "1 2 3", None, 10).unwrap()
    });
    assert_eq!([&second, &third], [&first; 2]);
}

#[test]
fn weights_of_any_other_shape_or_type_are_refused() {
    for name in Tiny::new().shapes.keys() {
        let mut tiny = Tiny::new();
        tiny.shapes.get_mut(name).unwrap()[0] -= 1;
        assert!(tiny.load().is_err(), "{name}");
    }
    let mut of_integers = Tiny::new();
    of_integers.dtype = Dtype::I32;
    assert!(of_integers.load().is_err());
}

#[test]
fn a_configuration_that_does_not_fit_the_weights_is_refused() {
    for setting in [
        "/scale_factor",
        "/vision_config/patch_size",
        "/vision_config/num_attention_heads",
        "/text_config/head_dim",
        "/text_config/num_attention_heads",
        "/text_config/num_key_value_heads",
    ] {
        for value in [0, 3, u64::MAX] {
            let mut tiny = Tiny::new();
            *tiny.config.pointer_mut(setting).unwrap() = json!(value);
            assert!(tiny.load().is_err(), "{setting} of {value}");
        }
    }
}
