"""Fills a folder with rendered colour and depth pairs."""

import json
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from tqdm import tqdm

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic.blender_process import BlenderProcess, find_blender
from steel_inventory.learning.synthetic.contact_sheets import write_contact_sheets, write_image
from steel_inventory.learning.synthetic.exr import read_passes
from steel_inventory.learning.synthetic.protocol import SURFACE_PASS
from steel_inventory.learning.synthetic.render_folder import RenderFolder
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import VIEWS_PER_SCENE
from steel_inventory.learning.synthetic.sensor import Surface, sense_color, sense_depth
from steel_inventory.learning.synthetic.settings import Settings


def generate(out: Path, settings: Settings, blender: str | None = None) -> int:
    """Renders the scenes that `out` still lacks, and returns how many pairs that was."""
    command = find_blender(blender)
    folder = RenderFolder(out, settings)
    try:
        with folder.claimed():
            missing = folder.missing_scenes()
            if missing:
                with closing(BlenderProcess(command)) as process:
                    _prepare(process, settings)
                    folder.write_record()
                    _render(process, folder, settings, missing)
            for item in settings.items:
                write_contact_sheets(out, item)
    except OSError as error:
        cause = f"{error.filename or out} cannot be used ({error.strerror})"
        raise InputError(f"{cause}: check the path, its permissions and the free space") from error
    return len(missing) * VIEWS_PER_SCENE


def _prepare(process: BlenderProcess, settings: Settings) -> None:
    process.call(
        "set_up",
        engine=settings.engine,
        width=settings.width,
        samples=settings.samples,
        threads=settings.threads,
    )
    for file in settings.cad:
        reply = process.call("load_cad", name=file.name, path=str(file.path.absolute()), unit=file.unit)
        size = " x ".join(f"{1000 * side:.0f}" for side in reply["size_m"])
        print(f"{file.name} measures {size} mm", file=sys.stderr)


def _render(
    process: BlenderProcess, folder: RenderFolder, settings: Settings, missing: list[tuple[str, int]]
) -> None:
    total = settings.scenes_per_item * len(settings.items) * VIEWS_PER_SCENE
    done = total - len(missing) * VIEWS_PER_SCENE
    with tqdm(total=total, initial=done, unit="pair", smoothing=0.05, disable=None) as progress:
        for item, index in missing:
            with folder.new_scene(item, index) as scratch:
                scene = process.call(
                    "render_scene",
                    item=item,
                    index=index,
                    seed=settings.seed,
                    holdout=settings.holdout,
                    folder=str(scratch.absolute()),
                )
                for view in scene["views"]:
                    random = RandomSource(settings.seed, item, index, view, holdout=settings.holdout)
                    _develop(scratch / f"{view}.exr", random)
                (scratch / "scene.json").write_text(json.dumps(scene) + "\n")
            progress.update(VIEWS_PER_SCENE)


def _develop(render: Path, random: RandomSource) -> None:
    """Replaces a raw render with the pair that the camera would have taken."""
    passes = read_passes(render)
    color = sense_color(np.dstack([passes[f"Combined.{channel}"] for channel in "RGB"]), random)
    surface = Surface(*(passes[f"{SURFACE_PASS}.{channel}"] for channel in "RGB"))
    write_image(render.with_name(f"{render.stem}_color.jpg"), color[:, :, ::-1])
    write_image(render.with_name(f"{render.stem}_depth.png"), sense_depth(passes["Depth.Z"], surface, random))
    render.unlink()
