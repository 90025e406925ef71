"""The script that Blender, or a Python with bpy, is started with."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # Putting the package's parent on sys.path could put another Python's NumPy ahead of Blender's.
    package = ModuleType("steel_inventory")
    package.__path__ = [str(Path(__file__).resolve().parents[3])]
    sys.modules["steel_inventory"] = package
    importlib.import_module("steel_inventory.learning.synthetic.in_blender.worker").serve()
