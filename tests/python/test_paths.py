"""Each preset against the library that it stands for, as far as `optotype presets` says that it is exact."""

import importlib.util
import io
import json
import random
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import optotype
import PIL
import pytest
from frames import SCREENS, assert_same_pixels, by_pillow, opened, saved, screenshot
from PIL import Image

HERE = Path(__file__).parent
TOOLS = HERE.parents[1] / "target" / "tools"
every_screen = pytest.mark.parametrize("screen", SCREENS)


def output_of(*words, **variables):
    command = ["env", *(f"{name}={value}" for name, value in variables.items()), *map(str, words)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def any_sizes(count):
    draws = random.Random(7)
    return [(draws.randint(200, 3000), draws.randint(200, 3000)) for _ in range(count)]


def size_by(path, size, **limits):
    blank = bytes(size[0] * size[1] * 3)
    return optotype.shrink(blank, size=size, order="rgb", path=path, **limits).size


def module_at(path):
    """One file of a package whose dependencies are not installed."""
    spec = importlib.util.spec_from_file_location("borrowed", TOOLS / "stacks" / path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_every_preset_claims_only_what_is_tested_here():
    presets = json.loads(output_of(sys.executable, "-m", "optotype", "--json", "presets"))
    claims = {"bytes": set(), "pixels": set(), "size": set()}
    for name in presets["paths"]:
        claims[presets["about_paths"][name]["exact"]].add(name)
    assert claims == {
        "bytes": {"pillow", "pillow-12", "phoneshell"},
        "pixels": {"lossless", "pillow-thumbnail", "qwen2", "qwen3", "claude", "browser-use"},
        "size": {"sharp-inside", "midscene", "anthropic-demo"},
    }
    assert PIL.__version__.startswith("13.")


@every_screen
@pytest.mark.parametrize("edge", [333, 512, 1024, 1279])
def test_the_default_is_pillow_13_byte_for_byte(screen, edge):
    file = screenshot(screen)
    assert optotype.shrink(file, edge).bytes == by_pillow(opened(file), edge)


@every_screen
@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {}),
        ("RGB", {"subsampling": 0}),
        ("RGB", {"subsampling": 1}),
        ("RGB", {"restart_marker_rows": 1}),
        ("RGB", {"restart_marker_blocks": 7, "optimize": True}),
        ("L", {}),
    ],
)
def test_a_jpeg_comes_out_as_from_pillow_too(screen, mode, options):
    file = saved(opened(screenshot(screen)).convert(mode), "JPEG", quality=90, **options)
    assert optotype.shrink(file, 1024).bytes == by_pillow(opened(file), 1024)


@every_screen
def test_phoneshell_is_those_calls_at_512(screen):
    file = screenshot(screen)
    assert optotype.shrink(file, path="phoneshell").bytes == by_pillow(opened(file), 512)


@every_screen
@pytest.mark.parametrize("name", ["lanczos", "bicubic", "bilinear", "box", "nearest"])
def test_lossless_has_pillows_pixels_with_each_filter(screen, name):
    file = screenshot(screen)
    ours = optotype.shrink(file, 900, path="lossless", filter=name)
    theirs = opened(file).resize(ours.size, Image.Resampling[name.upper()])
    assert_same_pixels(ours.bytes, theirs)


@every_screen
@pytest.mark.parametrize("edge", [97, 200, 333, 512, 1024, 4000])
@pytest.mark.parametrize("name", [None, "lanczos"])
def test_thumbnail_has_pillows_pixels(screen, edge, name):
    file = screenshot(screen)
    theirs = opened(file)
    theirs.thumbnail((edge, edge), *([Image.Resampling.LANCZOS] if name else []))
    assert_same_pixels(optotype.shrink(file, edge, path="pillow-thumbnail", filter=name).bytes, theirs)


@pytest.mark.parametrize("size", [(1366, 768), (1003, 1501), (64, 33)])
@pytest.mark.parametrize(("mode", "subsampling"), [("RGB", 0), ("RGB", 1), ("RGB", 2), ("L", 0)])
def test_thumbnail_drafts_a_jpeg_as_pillow_does(size, mode, subsampling):
    source = opened(screenshot(SCREENS[0])).resize(size).convert(mode)
    file = saved(source, "JPEG", quality=90, subsampling=subsampling)
    for edge in [2, 7, 19, 47, 90, 125, 192, 193, 250]:
        for name in ["bicubic", "nearest"]:
            theirs = Image.open(io.BytesIO(file))
            theirs.thumbnail((edge, edge), Image.Resampling[name.upper()])
            ours = optotype.shrink(file, edge, path="pillow-thumbnail", filter=name)
            assert_same_pixels(ours.bytes, theirs.convert("RGB"))
            assert ours.source_size == size


def test_thumbnail_has_pillows_sizes():
    for size in any_sizes(60):
        theirs = Image.new("1", size)
        theirs.thumbnail((768, 768))
        assert size_by("pillow-thumbnail", size, max_edge=768) == theirs.size, size


def test_pillow_12_and_browser_use_are_theirs(tmp_path):
    for screen in SCREENS:
        (tmp_path / f"{screen}.png").write_bytes(screenshot(screen))
    quiet = {"ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_VERSION_CHECK": "false", "HOME": tmp_path}
    output_of(TOOLS / "browser-use/bin/python", "-B", HERE / "stacks/pillow_12.py", tmp_path, 1024, **quiet)
    for screen in SCREENS:
        file = screenshot(screen)
        assert optotype.shrink(file, 1024, path="pillow-12").bytes == (tmp_path / f"{screen}.pillow-12").read_bytes()
        theirs = opened((tmp_path / f"{screen}.browser-use").read_bytes())
        assert_same_pixels(optotype.shrink(file, path="browser-use").bytes, theirs)


@pytest.mark.parametrize(("path", "patch"), [("qwen2", 14), ("qwen3", 16)])
def test_qwen_has_its_librarys_sizes_and_pixels(path, patch, monkeypatch):
    # It needs PyTorch only for video.
    for name in ["torch", "torchvision", "torchvision.transforms"]:
        monkeypatch.setitem(sys.modules, name, MagicMock())
    qwen = module_at("qwen_vl_utils/vision_process.py")
    for screen in SCREENS:
        file = screenshot(screen)
        for area in [None, 500_000]:
            asked = {"image": opened(file)} | ({"max_pixels": area} if area else {})
            theirs = qwen.fetch_image(asked, image_patch_size=patch)
            assert_same_pixels(optotype.shrink(file, path=path, max_area=area).bytes, theirs)
    for width, height in [*any_sizes(40), (20, 30)]:
        theirs = qwen.smart_resize(height, width, 2 * patch, max_pixels=1_003_520)
        assert size_by(path, (width, height), max_area=1_003_520) == theirs[::-1]


def test_claude_has_the_sizes_of_mobileruns_copy_of_the_rule_and_pillows_pixels():
    rule = module_at("mobilerun/tools/helpers/images.py").anthropic_resized_size
    for size in any_sizes(40):
        assert size_by("claude", size) == rule(*size, 1568, 1568)
        assert size_by("claude", size, max_edge=2576, max_area=4784 * 28 * 28) == rule(*size, 2576, 4784)
    for screen in SCREENS:
        image = opened(screenshot(screen))
        small = image.resize(rule(*image.size, 1568, 1568), Image.Resampling.LANCZOS)
        assert_same_pixels(optotype.shrink(image, path="claude").bytes, opened(saved(small, "JPEG", quality=75)))


def sizes_by_node(stack, cases):
    printed = output_of("node", HERE / "stacks/sizes.cjs", TOOLS / "agents/node_modules", stack, json.dumps(cases))
    return [tuple(size) for size in json.loads(printed)]


def test_sharp_inside_has_sharps_sizes():
    # The last three have a side that falls on a half.
    sizes = [*any_sizes(40), (2048, 1001), (1003, 2048), (3072, 1503)]
    theirs = sizes_by_node("sharp", [(*size, 1024) for size in sizes])
    assert [size_by("sharp-inside", size, max_edge=1024) for size in sizes] == theirs


@pytest.mark.third_party
def test_midscene_has_its_sizes():
    sizes = [(1920, 1080), (1320, 2868), (2880, 1801), (1080, 2400), (1440, 903)]
    cases = [(*size, factor) for size in sizes for factor in (1, 1.5, 2, 3, 4)]
    ours = [size_by("midscene", case[:2], max_edge=int(max(case) / case[2])) for case in cases]
    assert ours == sizes_by_node("midscene", cases)


@pytest.mark.parametrize(
    ("screen", "sent"),
    [
        ((1920, 1080), (1366, 768)),
        ((2560, 1600), (1280, 800)),
        ((2048, 1536), (1024, 768)),
        ((1280, 720), (1280, 720)),
        ((3024, 1964), (3024, 1964)),
        ((3440, 1440), (3440, 1440)),
    ],
)
def test_anthropics_demo_has_the_sizes_in_its_source(screen, sent):
    """The demo is not a package, so these were worked out from its `scale_coordinates`."""
    assert size_by("anthropic-demo", screen) == sent
