//! Whether the tokens that an API reports can hold the image that was sent.

use optotype_base::finding;

use crate::model::reply::Usage;

/// Few tokenisers pack more of a prompt into a token.
const MOST_BYTES_PER_TOKEN: u64 = 5;

finding! {
    /// The API reported too few input tokens for the image, by [its provider's rule](providers.md).
    /// The image was dropped or shrunk on the way. Check that the model takes images and that no
    /// gateway strips them, or choose the server's `--provider-rule`.
    pub ImageNotReceived(calls: usize, lowest: u64, expected: String)
        = "image_not_received", Fault at Provider;
    message("{calls} calls reported as few as {lowest} input tokens, where the image alone should \
             take {expected}. It was dropped or shrunk on the way.");
    fix("Check that the model takes images and that no gateway strips them. \
         If this server counts differently, choose its --provider-rule.");

    pub ImagesAddTooLittle(steps: usize, most: u64, expected: u64)
        = "image_not_received", Fault at Provider;
    message("{steps} requests each brought a new image and at most {most} more input tokens, where \
             the image alone should take about {expected}. It was dropped or shrunk on the way.");
    fix("Check that no gateway strips images, as some do from a tool's result. \
         If this server counts differently, choose its --provider-rule.");
}

/// The image's own count if that is too low. Without one, the call's input tokens, if they cannot
/// hold both the prompt and the image. A count of zero means only that the server does not count.
pub fn too_few_tokens(usage: &Usage, prompt_bytes: usize, fewest_for_image: u64) -> Option<u64> {
    if let Some(for_image) = usage.counted_image_tokens() {
        return (for_image < fewest_for_image).then_some(for_image);
    }
    let fewest_for_prompt = prompt_bytes as u64 / MOST_BYTES_PER_TOKEN;
    let too_few = 1..fewest_for_image + fewest_for_prompt;
    usage.input_tokens.filter(|count| too_few.contains(count))
}
