"""Releases that skip the trial, and some that the product itself would never make."""

from steel_inventory.domain.fleet import ModelKind
from steel_inventory.ledger.fleet import models
from steel_inventory.ledger.storage.schema.fleet_tables import model_chunks
from steel_inventory.perception.bars.card import CounterCard
from steel_inventory.perception.items.card import ClassifierCard
from steel_inventory.perception.model_folder import read_model, sha256
from steel_inventory.perception.pieces.card import PiecesCard

_CARDS = {"counter": CounterCard, "classifier": ClassifierCard, "pieces": PiecesCard}


def release_unchecked(ledger, folder, kind, damaged=False, claimed_hash=""):
    card, files = read_model(folder, _CARDS[kind])
    files["card.json"] = (folder / "card.json").read_bytes()
    with ledger.writing() as connection:
        if damaged:
            rotten = {"digest": sha256(files["card.json"]), "number": 0, "content": files["card.json"][:-9]}
            connection.execute(model_chunks.insert().values(rotten))
        model = models.add(
            connection, claimed_hash or card.model_hash, ModelKind(kind), folder.name, files, ""
        )
        models.add_release(connection, model, "controller", "", takes_back=False)
    return model.hash
