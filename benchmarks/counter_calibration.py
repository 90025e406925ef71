"""The error rates at sites that a counter never saw: the defaults of `Calibration`.

python benchmarks/counter_calibration.py MODEL=COCO [MODEL=COCO ...]

Each model must have been trained without that site.
"""

import sys
from pathlib import Path

import numpy as np

from steel_inventory.domain.bars import SHAPES
from steel_inventory.learning.evaluation.coco import read_coco
from steel_inventory.learning.evaluation.counter_calibration import fit_error_rates, outcomes, seen_by
from steel_inventory.perception.bars.card import Calibration
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.model_folder import folder_or_shipped

PHOTOS_A_SITE = 50


def main() -> None:
    rows = []
    for model, site in (pair.split("=") for pair in sys.argv[1:]):
        counter, photos = BarCounter.load(folder_or_shipped(model, Path(model))), read_coco(Path(site))
        card = counter.card.model_copy(update={"photographed_shapes": SHAPES})
        chosen = photos[:: -(-len(photos) // PHOTOS_A_SITE)]
        rows.append(outcomes(card, seen_by(counter, ((p.read(), p.bars) for p in chosen))))
        print(
            f"{site}: {len(rows[-1])} of {len(chosen)} photos have no flaw, {rows[-1][:, 3].sum():.0f} exact"
        )
    print(fit_error_rates(Calibration(), np.vstack(rows)))


if __name__ == "__main__":
    main()
