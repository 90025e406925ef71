"""`steel-inventory synth`: render training pairs with Blender."""

import argparse
import sys
from pathlib import Path


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "synth",
        help="render colour and depth training pairs with Blender",
        description="Render colour and depth training pairs with Blender. Run it again to resume or extend.",
    )
    add = parser.add_argument
    add("out", type=Path, metavar="OUT", help="a new folder, or one that synth made")
    add(
        "--items", metavar="A,B", help="default: insulator,brace_band,bars,empty,unknown and every --cad item"
    )
    add("--pairs", type=int, default=720, metavar="N", help="per item, rounded up to whole scenes of 6 (720)")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same pictures (0)")
    add("--holdout", action="store_true", help="use shape parameters that training sets never have")
    add(
        "--cad",
        action="append",
        default=[],
        metavar="NAME=FILE[:UNIT]",
        help="add an item from an STL, OBJ, glTF or GLB file; UNIT is mm, cm, m or in (repeatable)",
    )
    add("--engine", choices=["cycles", "eevee"], default="cycles", help="Blender's renderer (cycles)")
    add("--blender", metavar="PATH", help="Blender, or a Python with bpy ($STEEL_INVENTORY_BLENDER)")
    add("--width", type=int, default=320, metavar="PX", help="of the 16:9 pictures (320)")
    add("--samples", type=int, metavar="N", help="render samples a pixel (Cycles 1, denoised; Eevee 16)")
    add("--threads", type=int, default=0, metavar="N", help="render threads (0: all cores)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from steel_inventory.learning.synthetic.cad_files import CadFile
    from steel_inventory.learning.synthetic.generate import generate
    from steel_inventory.learning.synthetic.scenes.loads import BUILT_IN_ITEMS
    from steel_inventory.learning.synthetic.settings import USUAL_SAMPLES, Settings

    cad = tuple(CadFile.parse(text) for text in args.cad)
    named = BUILT_IN_ITEMS if args.items is None else [name.strip() for name in args.items.split(",")]
    settings = Settings(
        items=tuple(dict.fromkeys([*filter(None, named), *(file.name for file in cad)])),
        pairs=args.pairs,
        seed=args.seed,
        holdout=args.holdout,
        cad=cad,
        engine=args.engine,
        width=args.width,
        samples=USUAL_SAMPLES[args.engine] if args.samples is None else args.samples,
        threads=args.threads,
    )
    rendered = generate(args.out, settings, args.blender)
    print(f"Rendered {rendered} new pairs. Look at the contact sheets in {args.out}.", file=sys.stderr)
    return 0
