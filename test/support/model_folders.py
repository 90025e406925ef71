"""Model folders that differ from the shipped ones."""

import json
import shutil

from steel_inventory.perception.model_folder import SHIPPED_MODELS, sha256

BLIND = {"thresholds": {"counted": 0.999, "sure": 0.999}}  # a counter that is sure of nothing


def variant(folder, kind, files=None, **card_changes):
    """A shipped model with another card, or with other files that its card vouches for."""
    shutil.copytree(SHIPPED_MODELS / kind, folder)
    card = json.loads((folder / "card.json").read_bytes()) | {"data": folder.name} | card_changes
    for name, content in (files or {}).items():
        (folder / name).write_bytes(content)
        card["files"][name] = sha256(content)
    (folder / "card.json").write_text(json.dumps(card))
    return folder
