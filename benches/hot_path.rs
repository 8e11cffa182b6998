//! The hot path stage by stage, on the generated frames, beside plain use of the libraries; then charts.

use std::process::Command;
use std::time::Duration;

use criterion::{Bencher, BenchmarkId, Criterion, SamplingMode};
use fast_image_resize as fir;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use optotype::{Chart, Filter, ImagePath, Shrinker, Size, Spec, StageTimes};

const FILTERS: [Filter; 5] = [
    Filter::Lanczos,
    Filter::Bicubic,
    Filter::Bilinear,
    Filter::Box,
    Filter::Nearest,
];

fn path(edge: u32, filter: Filter) -> ImagePath {
    let mut path = ImagePath::default();
    (path.max_edge, path.filter) = (Some(edge), filter);
    path
}

/// The stages are interleaved, so each is read from the path's own clock.
fn time_stage(
    bencher: &mut Bencher<'_>,
    file: &[u8],
    path: ImagePath,
    stage: fn(StageTimes) -> Duration,
) {
    let mut shrinker = Shrinker::new();
    bencher.iter_custom(|runs| {
        (0..runs)
            .map(|_| stage(shrinker.shrink(&path, file).unwrap().times()))
            .sum()
    });
}

fn with_libraries(file: &[u8], path: ImagePath, resizer: &mut fir::Resizer) -> Vec<u8> {
    let pixels = image::load_from_memory(file).unwrap().into_rgb8();
    let Size { width, height } = path.output_size(Size::new(pixels.width(), pixels.height()));
    let source = fir::images::ImageRef::new(
        pixels.width(),
        pixels.height(),
        &pixels,
        fir::PixelType::U8x3,
    )
    .unwrap();
    let mut small = fir::images::Image::new(width, height, fir::PixelType::U8x3);
    resizer.resize(&source, &mut small, None).unwrap();
    let (width, height) = (width as usize, height as usize);
    libjpeg_turbo_rs::compress_optimized(
        small.buffer(),
        width,
        height,
        PixelFormat::Rgb,
        70,
        Subsampling::S420,
    )
    .unwrap()
}

fn frame(criterion: &mut Criterion, name: &str, file: &[u8]) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("decode", |bencher| {
        time_stage(bencher, file, path(512, Filter::Lanczos), |times| {
            times.decode
        })
    });
    for edge in [512, 1536] {
        for filter in FILTERS {
            group.bench_function(BenchmarkId::new(filter.to_string(), edge), |bencher| {
                time_stage(bencher, file, path(edge, filter), |times| times.resize)
            });
        }
        let (usual, mut shrinker, mut resizer) = (
            path(edge, Filter::Lanczos),
            Shrinker::new(),
            fir::Resizer::new(),
        );
        group.bench_function(BenchmarkId::new("encode", edge), |bencher| {
            time_stage(bencher, file, usual, |times| times.encode)
        });
        group.bench_function(BenchmarkId::new("whole", edge), |bencher| {
            bencher.iter(|| shrinker.shrink(&usual, file).unwrap())
        });
        group.bench_function(
            BenchmarkId::new("whole, plain libraries", edge),
            |bencher| bencher.iter(|| with_libraries(file, usual, &mut resizer)),
        );
    }
}

fn charts(criterion: &mut Criterion) {
    for name in ["digits", "busy"] {
        let (spec, mut group) = (Spec::load(name).unwrap(), criterion.benchmark_group(name));
        let render = || {
            Chart::new(&spec, "iphone-17-pro-max".parse().unwrap(), 1, 11.0)
                .unwrap()
                .png()
        };
        group
            .sampling_mode(SamplingMode::Flat)
            .bench_function("render to PNG", |bencher| bencher.iter(render));
        for edge in [512, 1536] {
            let sent = path(edge, Filter::Lanczos).shrink(&render()).unwrap();
            group.bench_function(BenchmarkId::new("detect", edge), |bencher| {
                bencher.iter(|| optotype::inspect(sent.bytes(), Some(&spec)).unwrap())
            });
        }
    }
}

fn main() {
    let brief = Duration::from_millis(100);
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(brief)
        .measurement_time(2 * brief)
        .configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    Command::new(env!("CARGO_BIN_EXE_optotype"))
        .args(["bench", "--save-frames"])
        .arg(folder.path())
        .output()
        .unwrap();
    for name in ["phone-ui", "4k-ui", "phone-photo"] {
        frame(
            &mut criterion,
            name,
            &std::fs::read(folder.path().join(format!("{name}.png"))).unwrap(),
        );
    }
    charts(&mut criterion);
    criterion.final_summary();
}
