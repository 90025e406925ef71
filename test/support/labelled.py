"""Folders of labelled photos, as `train counter` reads them."""

import json

import cv2


def save_coco(folder, pictures, shape):
    coco = {"categories": [{"id": 1, "name": shape}], "images": [], "annotations": []}
    for index, (picture, labels) in enumerate(pictures):
        cv2.imwrite(str(folder / f"{index}.png"), picture)
        height, width = picture.shape[:2]
        coco["images"].append({"id": index, "file_name": f"{index}.png", "width": width, "height": height})
        boxes = [[x - size / 2, y - size / 2, size, size] for x, y, size in labels[:, :3].tolist()]
        coco["annotations"] += [{"image_id": index, "category_id": 1, "bbox": box} for box in boxes]
    (folder / "annotations.json").write_text(json.dumps(coco))
    return folder
