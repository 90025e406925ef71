"""Counting bars: a real photo, a bundle of 1,500, and the memory for a photo of 48 megapixels."""

import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from speed_table.bench import ROOT, Bench, Row
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.record_json import to_json
from steel_inventory.imaging.photos import find_photos, read_photo
from steel_inventory.learning.synthetic.bundle_picture import draw_bundle
from steel_inventory.learning.synthetic.clutter import draw_clutter
from steel_inventory.perception.bars.counter import BarCounter

# `count` itself runs in both checkouts, whose modules differ. The first photo warms it up.
_SECONDS_OF_A_COUNT = """
import contextlib, io, sys, time
from steel_inventory.cli.main import main
from {module} import BarCounter

count, seconds = BarCounter.count, []

def timed(*arguments):
    start, processor_start = time.perf_counter(), time.process_time()
    result = count(*arguments)
    seconds.append((time.perf_counter() - start, time.process_time() - processor_start))
    return result

BarCounter.count = timed
with contextlib.redirect_stdout(io.StringIO()):
    main(["count", *[sys.argv[1]] * 3])
print(*min(seconds[1:]))
"""
_PEAK_KB_OF_A_COUNT = """
import re, sys
from steel_inventory.cli.main import main

assert main(["count", sys.argv[1]]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
_ON_ITS_SIDE = 6  # an EXIF orientation


def rows(bench: Bench) -> Iterator[Row]:
    yield _many_bars(bench)
    yield _large_photo(bench)
    yield _real_photos(bench)


def _real_photos(bench: Bench) -> Row:
    cv2.setNumThreads(1)
    photos, counter = find_photos([bench.data / "rebar/val"]), BarCounter.load()
    counter.count(Frame(read_photo(photos[0])))
    decoding = counting = 0.0
    for path in photos * 2:
        start = time.process_time()
        Image.open(path).convert("RGB")
        decoded = time.process_time()
        to_json(counter.count(Frame(read_photo(path))))
        decoding, counting = decoding + decoded - start, counting + time.process_time() - decoded
    ratio = counting / decoding
    measured = f"{500 * counting / len(photos):.0f} ms, {ratio:.1f} times Pillow's decoding of it"
    return Row("Count a photo of data/rebar/val, labels apart", measured, "9 times", ratio <= 9)


def _many_bars(bench: Bench) -> Row:
    photo = _saved(bench.folder / "many.png", _drawn(1500, bar_px=24))

    def seconds_in(checkout: Path, module: str) -> list[float]:
        printed = bench.python("-c", _SECONDS_OF_A_COUNT.format(module=module), photo, checkout=checkout)
        return [float(each) for each in printed.split()]

    checkouts = (ROOT, BarCounter.__module__), (bench.release, "steel_inventory.counting.counter")
    turns = [[seconds_in(*checkout) for checkout in checkouts] for _ in range(5)]
    (now, now_cpu), (released, released_cpu) = 1000 * np.median(turns, axis=0)
    measured = (
        f"{now:.0f} ms, and {now_cpu:.0f} ms of CPU; the release {released:.0f} and {released_cpu:.0f} ms"
    )
    return Row("Count 1,500 bars", measured, "half", now <= released / 2)


def _large_photo(bench: Bench) -> Row:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = _ON_ITS_SIDE
    photo = bench.folder / "large.jpg"
    Image.fromarray(_drawn(400, bar_px=45)[..., ::-1]).resize((8000, 6000)).save(photo, quality=92, exif=exif)
    peak_mb = int(bench.python("-c", _PEAK_KB_OF_A_COUNT, photo).split()[-1]) * 1024 / 1e6
    return Row("Count a 48 MP photo, with its labels", f"{peak_mb:.0f} MB", "under 500 MB", peak_mb < 500)


def _drawn(bars: int, bar_px: float) -> np.ndarray:
    rng = np.random.default_rng(1)
    return draw_bundle(rng, draw_clutter(rng, 1600, 1200), "round", bars, bar_px, rough=False)[0]


def _saved(path: Path, picture: np.ndarray) -> Path:
    cv2.imwrite(str(path), picture)
    return path
