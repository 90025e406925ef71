"""`synth`: render training pairs with Blender."""

from pathlib import Path
from typing import Literal

from steel_inventory.cli.options import names, tell
from steel_inventory.learning.synthetic.cad_files import CadFile
from steel_inventory.learning.synthetic.generate import generate
from steel_inventory.learning.synthetic.scenes.loads import BUILT_IN_ITEMS
from steel_inventory.learning.synthetic.settings import USUAL_SAMPLES, Settings


def synth(
    out: Path,
    /,
    *,
    items: str | None = None,
    pairs: int = 720,
    seed: int = 0,
    holdout: bool = False,
    cad: list[str] | None = None,
    engine: Literal["cycles", "eevee"] = "cycles",
    blender: str | None = None,
    width: int = 320,
    samples: int | None = None,
    threads: int = 0,
) -> None:
    """Render colour and depth training pairs with Blender. Run it again to resume or extend.

    Args:
        out: A new folder, or one that synth made.
        items: Between commas. Default: insulator,brace_band,bars,empty,unknown and every --cad item.
        pairs: For each item, rounded up to whole scenes of 6.
        seed: The same seed gives the same pictures.
        holdout: Use shape parameters that training sets never have.
        cad: NAME=FILE[:UNIT] adds an item from an STL, OBJ, glTF or GLB file. UNIT is mm, cm, m or in.
        engine: Blender's renderer.
        blender: Blender, or a Python with bpy. Default: $STEEL_INVENTORY_BLENDER.
        width: Of the 16:9 pictures.
        samples: Render samples a pixel. Default: 1 in Cycles, denoised, and 16 in Eevee.
        threads: Render threads; 0 is all cores.
    """
    cad_files = tuple(CadFile.parse(text) for text in cad or ())
    named = BUILT_IN_ITEMS if items is None else names(items)
    settings = Settings(
        items=tuple(dict.fromkeys([*filter(None, named), *(file.name for file in cad_files)])),
        pairs=pairs,
        seed=seed,
        holdout=holdout,
        cad=cad_files,
        engine=engine,
        width=width,
        samples=USUAL_SAMPLES[engine] if samples is None else samples,
        threads=threads,
    )
    tell(f"Rendered {generate(out, settings, blender)} new pairs. Look at the contact sheets in {out}.")
