import cv2
import numpy as np

from steel_inventory.perception.labels import finder
from steel_inventory.perception.labels.reader import load_finder
from steel_inventory.simulation.labels import tag


def test_a_code_on_the_seam_of_two_strips_is_found_as_in_the_whole_picture(monkeypatch):
    grey = np.full((1100, 400), 150, np.uint8)
    grey[430:590, 100:260] = cv2.resize(cv2.cvtColor(tag("PIN-11KV"), cv2.COLOR_BGR2GRAY), (160, 160))

    def found():
        return [
            (each.family, each.cells.tolist(), round(each.score, 2)) for each in load_finder().regions(grey)
        ]

    whole = found()
    monkeypatch.setattr(finder, "_WHOLE_UP_TO_PIXELS", 0)
    assert whole and found() == whole
