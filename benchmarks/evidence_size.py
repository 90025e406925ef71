"""How much disk a sweep's evidence takes in a ledger: python benchmarks/evidence_size.py PATH_OR_URL"""

import sys

from sqlalchemy import Text, cast, func, select

from steel_inventory.domain.inspection import RIG_LOOKS
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.schema.record_tables import entries, pictures, records


def main(place: str) -> None:
    """It takes the sweeps that have not been thinned."""
    whole = select(pictures.c.record_id).join(entries, entries.c.id == pictures.c.record_id)
    whole = whole.where(entries.c.kind.in_(RIG_LOOKS), ~pictures.c.is_key).distinct().correlate(None)
    parts = {
        "colour": pictures.c.name.endswith(".jpg"),
        "depth": pictures.c.name.endswith(".png"),
        "all pictures": pictures.c.bytes > 0,
        "key pictures": pictures.c.is_key,
    }
    with Ledger(place, create=False).reading() as connection:
        length = func.length(cast(records.c.content, Text))
        sweeps, record_bytes = connection.execute(
            select(func.count(), func.avg(length)).where(records.c.id.in_(whole))
        ).one()
        if not sweeps:
            sys.exit(f"{place} has no sweep with all its pictures")
        print(f"The mean of {sweeps} sweeps:\n  record: {record_bytes / 1e6:.2f} MB")
        for name, which in parts.items():
            query = select(func.count(), func.sum(pictures.c.bytes)).where(
                which, pictures.c.record_id.in_(whole)
            )
            files, size = connection.execute(query).one()
            print(f"  {name}: {(size or 0) / sweeps / 1e6:.2f} MB in {files / sweeps:.0f} files")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
