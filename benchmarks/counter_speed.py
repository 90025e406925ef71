"""The time to read and count a photo, over the time that Pillow needs to decode it.

python benchmarks/counter_speed.py PHOTO_OR_DIR [MODEL_DIR]
"""

import sys
import time
from pathlib import Path

import cv2
from PIL import Image

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.record_json import to_json
from steel_inventory.imaging.photos import find_photos, read_photo
from steel_inventory.perception.bars.counter import BarCounter


def main() -> None:
    cv2.setNumThreads(1)
    counter = BarCounter.load(Path(sys.argv[2]) if len(sys.argv) > 2 else None)
    photos, decoding, counting = find_photos([Path(sys.argv[1])]), 0.0, 0.0
    counter.count(Frame(read_photo(photos[0])))
    for path in photos:
        start = time.process_time()
        Image.open(path).convert("RGB")
        decoded = time.process_time()
        to_json(counter.count(Frame(read_photo(path))))
        decoding, counting = decoding + decoded - start, counting + time.process_time() - decoded
    print(f"{1000 * counting / len(photos):.0f} ms a photo: {counting / decoding:.1f} times Pillow's")


if __name__ == "__main__":
    main()
