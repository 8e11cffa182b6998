//! PNG bytes in, JPEG bytes out, against the `image` crate doing the same in the same run.

use criterion::{BenchmarkId, Criterion};
use image::codecs::jpeg::JpegEncoder;
use optotype::{Chart, ImagePath, Size, Spec};

fn with_image_crate(png: &[u8], size: Size) -> Vec<u8> {
    let pixels = image::load_from_memory(png).unwrap().into_rgb8();
    let mut jpeg = Vec::new();
    let small = image::imageops::resize(&pixels, size.width, size.height, image::imageops::Lanczos3);
    small.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, 70)).unwrap();
    jpeg
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for spec in ["digits", "busy"] {
        let screen: optotype::Screen = "iphone-17-pro-max".parse().unwrap();
        let png = Chart::new(&Spec::load(spec).unwrap(), screen, 1, 11.0).unwrap().png();
        let mut group = criterion.benchmark_group(spec);
        for edge in [512, 1536] {
            let mut path = ImagePath::default();
            path.max_edge = Some(edge);
            group.bench_function(BenchmarkId::new("optotype", edge), |bencher| {
                bencher.iter(|| path.shrink(&png).unwrap())
            });
            let size = path.output_size(screen.pixels());
            group.bench_function(BenchmarkId::new("image", edge), |bencher| {
                bencher.iter(|| with_image_crate(&png, size))
            });
        }
    }
    criterion.final_summary();
}
