"""Renders the simulated rigs' scenes again. It needs Blender: see docs/synthetic-data.md."""

import json
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from steel_inventory.learning.synthetic.blender_process import BlenderProcess, find_blender
from steel_inventory.learning.synthetic.exr import read_passes
from steel_inventory.learning.synthetic.protocol import SURFACE_PASS
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.sensor import Surface, sense_color, sense_depth
from steel_inventory.simulation.pictures import SCENES, Place

PALLET_SEEDS = {"bars": 4, "insulator": 1, "brace_band": 0, "empty": 1}
BELT_SEEDS = {"empty": 0, "insulator": 2, "brace_band": 2, "unknown": 0}
WIDTH, COUNTING_WIDTH, DEPTH_WIDTH = 480, 960, 320
MEAN_GREY = 125


def render(
    blender: BlenderProcess, support: str, item: str, seed: int, views: str, width: int, out: Path
) -> int:
    blender.call("set_up", engine="cycles", width=width, samples=2, threads=0)
    with tempfile.TemporaryDirectory() as folder:
        scene = {"support": support, "item": item, "seed": seed, "half": item == "brace_band"}
        reply = blender.call("render_simulation", **scene, views=views, folder=folder)
        for raw in Path(folder).glob("*.exr"):
            develop(raw, out)
    return int(reply["pieces"])


def develop(raw: Path, out: Path) -> None:
    """Exposure and noise are evened out, since the simulation adds its own. The depth sensor's holes stay."""
    out.mkdir(parents=True, exist_ok=True)
    passes = read_passes(raw)
    color = sense_color(
        np.dstack([passes[f"Combined.{channel}"] for channel in "RGB"]), RandomSource("lens")
    )[..., ::-1]
    color = cv2.convertScaleAbs(color, alpha=MEAN_GREY / color.mean())
    cv2.imwrite(str(out / f"{raw.stem}_color.webp"), color, [cv2.IMWRITE_WEBP_QUALITY, 82])
    surface = Surface(*(passes[f"{SURFACE_PASS}.{channel}"] for channel in "RGB"))
    seen = sense_depth(passes["Depth.Z"], surface, RandomSource("laser")) > 0
    depth = np.where(seen, np.round(passes["Depth.Z"].clip(0, 60) * 500) * 2, 0).astype(np.uint16)
    depth = cv2.resize(depth, (DEPTH_WIDTH, DEPTH_WIDTH * 9 // 16), interpolation=cv2.INTER_NEAREST)
    cv2.imwrite(str(out / f"{raw.stem}_depth.png"), depth, [cv2.IMWRITE_PNG_COMPRESSION, 9])


def main() -> None:
    with closing(BlenderProcess(find_blender())) as blender:
        pieces = {}
        for item, seed in tqdm(PALLET_SEEDS.items(), "pallets", disable=None):
            render(blender, "pallet", item, seed, "down", WIDTH, SCENES / item)
            pieces[item] = render(blender, "pallet", item, seed, "forward", COUNTING_WIDTH, SCENES / item)
        for item, seed in tqdm(BELT_SEEDS.items(), "belt", disable=None):
            render(blender, "belt", item, seed, "", WIDTH, SCENES / "belt")
    places = {
        "A-01": Place("bars", 0.6, 1.0, "bars", pieces["bars"]),
        "A-02": Place("insulator", 0.6, 1.0, "insulator", None),
        "A-03": Place("brace_band", 0.6, 1.0, "brace_band", None),
        "B-01": Place("insulator", 0.01, 0.55, "insulator", None),  # too dark at the strip's first level
        "B-02": Place("empty", 0.6, 1.0, "empty", 0),
        "B-03": Place("brace_band", 0.01, 0.08, "brace_band", None),  # too dark at any level
    }
    text = json.dumps({name: asdict(place) for name, place in places.items()}, indent=2)
    (SCENES / "places.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
