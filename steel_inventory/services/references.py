"""A site's references, as people see them."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.site import Reference, Site, doubted, site_folder
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER, read_rig
from steel_inventory.services.fleet.lessons import Exchanged, LessonExchange
from steel_inventory.services.upkeep import is_for_practice, status


def site_of(rig_file: Path | None, model: Path | None = None) -> Site:
    if model is not None and not model.is_dir():
        raise InputError(f"{model}: no such model folder")
    settings = read_rig(rig_file).own_classifier
    return Site(site_folder(model or settings.model, settings.site))


def share(site: Site, rig_file: Path | None, place: str | None) -> Exchanged:
    """Exchange with a central ledger now, as a running rig does by itself."""
    rig = read_rig(rig_file)
    if not (place := place or rig.central_ledger):
        raise InputError("name the central ledger with --ledger, or a rig file that has one with --rig")
    with closing(Ledger(place, create=False)) as central:
        if feeds := status(central).central:
            raise InputError(f"{central.name} only feeds the central ledger; use --ledger {feeds}")
        practice = rig.ledger_file().name == PRACTICE_LEDGER if rig_file else is_for_practice(central)
        return LessonExchange(site, rig.name, practice, rig.learns_from_people).once(central)


def reference_rows(site: Site, item: str | None = None, taken_back_too: bool = False) -> list[dict[str, Any]]:
    references = site.references(item, taken_back_too=taken_back_too)
    states = dict.fromkeys(doubted(references), "held back: unlike the item's other sweeps")
    states |= dict.fromkeys(_miscounted(site, references), "not counted by: the other sweeps contradict it")
    return [
        {
            "id": each.id,
            "item": each.item,
            "pieces": each.pieces,
            "from": "confirmed count" if each.confirmed else "sweep" if each.is_sweep else "pairs",
            "simulated": each.simulated,
            "added": SiteClock().shown(each.added_ns),
            "by": each.by,
            "state": f"taken back by {each.taken_back_by}"
            if each.taken_back_ns
            else states.get(each.id, "in use"),
            "source": each.source,
        }
        for each in references
    ]


def _miscounted(site: Site, references: list[Reference]) -> list[str]:
    counts: dict[tuple[str, bool], int] = defaultdict(int)
    for each in references:
        counts[each.item, each.simulated] += bool(each.pieces)
    several = [key for key, count in counts.items() if count > 1]
    if not several:
        return []
    counter = PieceCounter.load()
    return [
        site.counted(*key)[index].id
        for key in several
        for index in counter.doubted(site.piece_references(*key))
    ]
