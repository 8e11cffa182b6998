//! The hot path stage by stage, on the generated frames, beside plain use of the libraries; then
//! drawing and inspecting charts.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{Bencher, BenchmarkGroup, BenchmarkId, Criterion, SamplingMode};
use fast_image_resize as fir;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use optotype::{Chart, Filter, ImagePath, Shrinker, Size, Spec, StageTimes};

const EDGES: [u32; 2] = [512, 1536];

fn path(edge: u32, filter: Filter) -> ImagePath {
    let mut path = ImagePath::default();
    path.max_edge = Some(edge);
    path.filter = filter;
    path
}

/// The stages are interleaved, so each is read from the path's own clock.
fn time_stage(
    bencher: &mut Bencher<'_>,
    file: &[u8],
    path: ImagePath,
    stage: fn(StageTimes) -> Duration,
) {
    let mut shrinker = Shrinker::on_one_thread();
    bencher.iter_custom(|runs| {
        (0..runs)
            .map(|_| stage(shrinker.shrink(&path, file).unwrap().times()))
            .sum()
    });
}

/// The same path as anyone would write it, with a library for each stage.
fn with_libraries(file: &[u8], path: ImagePath, resizer: &mut fir::Resizer) -> Vec<u8> {
    let pixels = image::load_from_memory(file).unwrap().into_rgb8();
    let from = Size::new(pixels.width(), pixels.height());
    let to = path.output_size(from);
    let rgb = fir::PixelType::U8x3;
    let source = fir::images::ImageRef::new(from.width, from.height, &pixels, rgb).unwrap();
    let mut small = fir::images::Image::new(to.width, to.height, rgb);
    resizer.resize(&source, &mut small, None).unwrap();
    libjpeg_turbo_rs::compress_optimized(
        small.buffer(),
        to.width as usize,
        to.height as usize,
        PixelFormat::Rgb,
        70,
        Subsampling::S420,
    )
    .unwrap()
}

fn bench_frame(criterion: &mut Criterion, name: &str, file: &[u8]) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("decode", |bencher| {
        let usual = path(512, Filter::Lanczos);
        time_stage(bencher, file, usual, |times| times.decode)
    });
    for edge in EDGES {
        bench_frame_at_edge(&mut group, file, edge);
    }
}

fn bench_frame_at_edge(group: &mut BenchmarkGroup<'_, WallTime>, file: &[u8], edge: u32) {
    let id = |name: &str| BenchmarkId::new(name, edge);
    for &filter in Filter::ALL {
        group.bench_function(id(&filter.to_string()), |bencher| {
            time_stage(bencher, file, path(edge, filter), |times| times.resize)
        });
    }
    let usual = path(edge, Filter::Lanczos);
    group.bench_function(id("encode"), |bencher| {
        time_stage(bencher, file, usual, |times| times.encode)
    });
    for (name, mut shrinker) in [
        ("whole", Shrinker::on_one_thread()),
        ("whole, overlapped", Shrinker::new()),
    ] {
        group.bench_function(id(name), |bencher| {
            bencher.iter(|| shrinker.shrink(&usual, file).unwrap())
        });
    }
    let mut resizer = fir::Resizer::new();
    group.bench_function(id("whole, plain libraries"), |bencher| {
        bencher.iter(|| with_libraries(file, usual, &mut resizer))
    });
}

fn bench_chart(criterion: &mut Criterion, name: &str) {
    let spec = Spec::load(name).unwrap();
    let render = || {
        let screen = "iphone-17-pro-max".parse().unwrap();
        Chart::new(&spec, screen, 1, 11.0).unwrap().png()
    };
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("render to PNG", |bencher| bencher.iter(render));
    for edge in EDGES {
        let sent = path(edge, Filter::Lanczos).shrink(&render()).unwrap();
        group.bench_function(BenchmarkId::new("detect", edge), |bencher| {
            bencher.iter(|| optotype::inspect(sent.bytes(), Some(&spec)).unwrap())
        });
    }
}

fn save_frames(folder: &Path) {
    Command::new(env!("CARGO_BIN_EXE_optotype"))
        .args(["bench", "--save-frames"])
        .arg(folder)
        .output()
        .unwrap();
}

fn main() {
    let brief = Duration::from_millis(100);
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(brief)
        .measurement_time(2 * brief)
        .configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    save_frames(folder.path());
    for name in ["phone-ui", "4k-ui", "phone-photo"] {
        let file = std::fs::read(folder.path().join(format!("{name}.png"))).unwrap();
        bench_frame(&mut criterion, name, &file);
    }
    for name in ["digits", "busy"] {
        bench_chart(&mut criterion, name);
    }
    criterion.final_summary();
}
