"""What `shrink` takes, gives and refuses."""

import array
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import optotype
import pytest
from frames import by_pillow, opened, saved, screenshot
from PIL import Image

FILE = screenshot("1437x901@1")
IMAGE = opened(FILE)
RGB = np.asarray(IMAGE)
# Alpha is zero, as X11 leaves it, and rows are padded by five pixels.
PADDED_BGRA = np.pad(RGB[..., ::-1], [(0, 0), (0, 5), (0, 1)])
RAW_BGRA = {"size": IMAGE.size, "order": "BGRA", "stride": PADDED_BGRA.strides[0]}

KINDS = {
    "bytes": (FILE, {}),
    "bytearray": (bytearray(FILE), {}),
    "memoryview": (memoryview(FILE), {}),
    "array.array": (array.array("B", FILE), {}),
    "Pillow RGB": (IMAGE, {}),
    "Pillow RGBA": (IMAGE.convert("RGBA"), {}),
    "NumPy": (RGB, {}),
    "NumPy, in Fortran order": (np.asfortranarray(RGB), {}),
    "OpenCV": (RGB[..., ::-1].copy(), {"order": "bgr"}),
    "a slice": (PADDED_BGRA[:, :-5], {"order": "bgra"}),
    "a capture's buffer": (bytearray(PADDED_BGRA), RAW_BGRA),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_image_gives_pillows_bytes(kind):
    image, layout = KINDS[kind]
    assert optotype.shrink(image, max_edge=640, **layout).bytes == by_pillow(IMAGE, 640)


@pytest.mark.parametrize("mode", ["L", "P", "1", "CMYK"])
def test_other_modes_are_converted_as_pillow_converts_them(mode):
    image = IMAGE.convert(mode)
    assert optotype.shrink(image, 640).bytes == by_pillow(image.convert("RGB"), 640)


def test_a_path_is_read(tmp_path):
    (tmp_path / "a.png").write_bytes(FILE)
    assert optotype.shrink(tmp_path / "a.png", 640).size == (640, 401)
    with pytest.raises(FileNotFoundError):
        optotype.shrink(tmp_path / "b.png", 640)


@pytest.mark.parametrize("path", ["pillow", "browser-use"])
def test_markers_map_back_to_where_they_were_drawn(path):
    chart = optotype.render("1440x900@2")
    small = optotype.shrink(chart.bytes, 1024 if path == "pillow" else None, path=path)
    assert small.source_size == chart.size
    drawn = {marker.label: (marker.x, marker.y) for marker in chart.markers}
    found = optotype.inspect(small.bytes).markers
    assert len(found) == len(drawn)
    for marker in found:
        assert small.to_screen(marker.x, marker.y) == pytest.approx(drawn[marker.label], abs=1)
        assert small.to_image(*drawn[marker.label]) == pytest.approx((marker.x, marker.y), abs=0.5)


def test_the_media_type_is_the_files():
    for kind in ["jpeg", "png", "webp"]:
        small = optotype.shrink(FILE, 300, format=kind)
        assert small.media_type == f"image/{kind}" == optotype.inspect(small.bytes).media_type


@pytest.mark.parametrize(
    ("image", "options", "error", "words"),
    [
        (FILE[:5000], {}, ValueError, "truncated or damaged"),
        (b"", {}, ValueError, "not a PNG, JPEG or WebP"),
        ("shot.png", {}, TypeError, "pathlib.Path"),
        (None, {}, TypeError, "NoneType is not an image"),
        (RGB.astype("float32"), {}, ValueError, "uint8"),
        (RGB[..., 0], {}, ValueError, "height x width x 3"),
        (RGB.transpose(2, 0, 1), {}, ValueError, "height x width x 3"),
        (RGB, {"order": "bgra"}, ValueError, "check the size, the order"),
        (RGB, {"size": (640, 400)}, ValueError, "give max_edge"),
        (IMAGE, {"size": (640, 400)}, ValueError, "knows its own layout"),
        (FILE, {"size": (640, 400)}, ValueError, "give max_edge"),
        (bytes(PADDED_BGRA), RAW_BGRA | {"stride": None}, ValueError, "stride"),
        (Image.new("RGB", (0, 0)), {}, ValueError, "0x0"),
        (FILE, {"max_edge": 0}, ValueError, "leaves no image"),
        (FILE, {"max_edge": -1}, ValueError, "max_edge of -1"),
        (FILE, {"max_edge": "1024"}, TypeError, "max_edge"),
        (FILE, {"quality": 300}, ValueError, "1 to 100"),
        (FILE, {"path": "pil"}, ValueError, "pillow-thumbnail"),
        (FILE, {"format": "gif"}, ValueError, "jpeg, png, webp"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(image, options, error, words):
    with pytest.raises(error, match=words):
        optotype.shrink(image, **options)


def every_level_at_every_alpha() -> Image.Image:
    levels, alphas = np.meshgrid(np.arange(256), np.arange(256))
    return Image.fromarray(np.dstack([levels, levels // 2, levels // 3, alphas]).astype("uint8"))


def with_key(mode: str) -> Image.Image:
    image = TRANSLUCENT.convert("RGB").convert(mode)
    image.info["transparency"] = image.getpixel((0, 0))
    return image


def over_white(image: Image.Image) -> Image.Image:
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


TRANSLUCENT = every_level_at_every_alpha()
TRANSPARENT_KINDS = {
    "RGBA": TRANSLUCENT,
    "LA": TRANSLUCENT.convert("LA"),
    "a palette with alpha": TRANSLUCENT.quantize(),
    **{f"{mode} with a key": with_key(mode) for mode in ["RGB", "L", "P"]},
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", TRANSPARENT_KINDS)
def test_transparency_is_laid_over_white_as_pillow_would_lay_it(kind: str) -> None:
    image = TRANSPARENT_KINDS[kind]
    for held in [image, saved(image, "PNG"), np.asarray(image.convert("RGBA"))]:
        assert opened(optotype.shrink(held, format="png").bytes).tobytes() == over_white(image).tobytes()


@pytest.mark.parametrize("mode", ["RGBa", "La"])
def test_premultiplied_alpha_is_laid_over_white(mode: str) -> None:
    small = optotype.shrink(Image.new(mode, (8, 8)), format="png")
    assert opened(small.bytes).getpixel((0, 0)) == (255, 255, 255)


def test_a_named_path_drops_alpha_like_its_stack_does_and_warns() -> None:
    for held in [TRANSLUCENT, saved(TRANSLUCENT, "PNG"), np.asarray(TRANSLUCENT)]:
        with pytest.warns(optotype.TransparencyWarning, match="turns black"):
            small = optotype.shrink(held, 128, path="pillow")
        assert small.bytes == by_pillow(TRANSLUCENT.convert("RGB"), 128)


def test_16_bit_grey_is_not_clipped_to_white() -> None:
    deep = Image.fromarray(np.full((8, 8), 0x4080, "uint16"))
    assert opened(optotype.shrink(deep, format="png").bytes).getpixel((0, 0)) == (0x40, 0x40, 0x40)


def bytes_at(edge):
    return optotype.shrink(FILE, edge).bytes


def test_threads_get_their_own_results():
    edges = list(range(300, 340))
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(bytes_at, edges))
    assert made == [bytes_at(edge) for edge in edges]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_process_shrinks_as_its_parent_did():
    expected = bytes_at(700)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(bytes_at, [700]).get(timeout=60) == expected


def test_another_thread_runs_during_a_call():
    order = []
    may_run = threading.Event()
    other = threading.Thread(target=lambda: (may_run.wait(), order.append("other")))
    other.start()
    usual = sys.getswitchinterval()
    # Now the other thread gets the GIL only if it is given up.
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        for _ in range(50):
            optotype.shrink(FILE, 1024)
        order.append("calls")
    finally:
        sys.setswitchinterval(usual)
    other.join()
    assert order == ["other", "calls"]
