"""What to render."""

import math
from dataclasses import dataclass
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic.cad_files import CadFile
from steel_inventory.learning.synthetic.scenes.loads import BUILT_IN_ITEMS
from steel_inventory.learning.synthetic.scenes.rig_views import VIEWS_PER_SCENE

# Eevee has no denoiser.
USUAL_SAMPLES = {"cycles": 1, "eevee": 16}


@dataclass(frozen=True)
class Settings:
    items: tuple[str, ...] = BUILT_IN_ITEMS
    pairs: int = 720
    seed: int = 0
    holdout: bool = False
    cad: tuple[CadFile, ...] = ()
    engine: str = "cycles"
    width: int = 320
    samples: int = USUAL_SAMPLES["cycles"]
    threads: int = 0

    def __post_init__(self) -> None:
        known = [*BUILT_IN_ITEMS, *(file.name for file in self.cad)]
        for file in self.cad:
            if known.count(file.name) > 1:
                raise InputError(f"--cad {file.name}: that name is taken, so choose another")
        if not self.items:
            raise InputError(f"--items names nothing: choose from {', '.join(known)}")
        for item in self.items:
            if item not in known:
                raise InputError(
                    f"no item is called {item}: choose from {', '.join(known)}, or add it with --cad"
                )
        if self.engine not in USUAL_SAMPLES:
            raise InputError(f"--engine must be {' or '.join(USUAL_SAMPLES)}, not {self.engine}")
        limits = {"pairs": (1, 600_000), "width": (64, 1920), "samples": (1, 4096), "threads": (0, 1024)}
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"--{name} must be from {low} to {high}, not {getattr(self, name)}")

    @property
    def scenes_per_item(self) -> int:
        return math.ceil(self.pairs / VIEWS_PER_SCENE)

    def fixed(self) -> dict[str, Any]:
        """The settings that every scene in a folder shares."""
        return {name: getattr(self, name) for name in ("seed", "holdout", "engine", "width", "samples")}
