"""Teaching a simulated rig the generated warehouse's items, as a site would teach a real rig its own."""

from hashlib import sha256

from steel_inventory.perception.items.site import Site, site_folder
from steel_inventory.perception.items.teaching import teach_sweep
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.simulation.loads.camera import simulated_sweep
from steel_inventory.simulation.shelves import lessons

_SOURCE = "the simulation's lesson"


def teach_simulated_items(rig: Rig) -> None:
    """Each is taught once, and stays in the rig's own folder."""
    settings = rig.own_classifier
    site = Site(site_folder(settings.model, settings.site))
    known = {reference.item for reference in site.references(source=_SOURCE, taken_back_too=True)}
    if missing := [lesson for lesson in lessons() if lesson[0] not in known]:
        classifier = settings.load()
        for item, scene, pieces in missing:
            # Rigs that share a central ledger all teach themselves this, and must end with one copy.
            shared_id = sha256(f"{_SOURCE} {item}".encode()).hexdigest()[:12]
            sweep = simulated_sweep(scene)
            teach_sweep(
                classifier, item, sweep, pieces, source=_SOURCE, by="simulation", reference_id=shared_id
            )
