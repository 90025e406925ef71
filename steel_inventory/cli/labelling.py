"""`labelling`: printing the locations' labels, and saying which tags are serial numbers."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from steel_inventory.cli.options import Author, LedgerPlace, actor, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_whole
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.labels.printing import HEIGHT_MM, WIDTH_MM
from steel_inventory.services import labels

labelling = App(name="labelling")


@labelling.command(name="print")
def print_labels(
    *locations: str,
    out: Annotated[Path, Parameter(name="--out")] = Path("labels.html"),
    width_mm: float = WIDTH_MM,
    height_mm: float = HEIGHT_MM,
    ledger: LedgerPlace = None,
) -> None:
    """Write location labels as a page to print from a browser.

    Args:
        locations: Names, or patterns such as 'A-*'. Default: all of the site's.
        out: The HTML file to write.
    """
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"{out}: labels are written as a web page, so name it .html; a browser can save a PDF"
        )
    needs_the_site = ledger or not locations or any("*" in each for each in locations)
    site = Ledger(ledger, create=False) if needs_the_site else None
    write_whole(out, labels.printout(site, locations, width_mm, height_mm).encode())
    tell(f"open {out} in a browser, and print it at 100 %")


@labelling.command
def serials(*patterns: str, none: bool = False, by: Author = "", ledger: LedgerPlace = None) -> None:
    """Say which tags are bundle numbers, which only one load has. Without patterns, show them.

    Args:
        patterns: Such as 'BN-*', in place of the earlier ones. GS1's serial numbers need none.
        none: Remove all patterns.
    """
    if patterns and none:
        raise InputError("give patterns or --none, not both")
    site = Ledger(ledger, create=bool(patterns))
    if patterns or none:
        labels.set_serial_patterns(site, actor(by), patterns)
    sys.stdout.writelines(f"{pattern}\n" for pattern in labels.serial_patterns(site))
