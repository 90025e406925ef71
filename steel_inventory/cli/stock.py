"""`stock`: the books, people's entries, reviews and stock-takes. The work is in `stock_commands.py`."""

import argparse
import getpass
from collections.abc import Callable
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_ledger, lazily

_NEW = "the item or the location is meant, though no book knows it"
_ENTRIES = {
    "count": "enter what a person counted",
    "receipt": "enter goods that came to a location",
    "issue": "enter goods that left a location",
    "move": "enter goods that went from one location to another",
}


def add_parser(commands: Commands) -> None:
    summary = "keep the books, settle doubts and take stock"
    group = commands.add_parser("stock", help=summary).add_subparsers(metavar="ACTION", required=True)

    def action(name: str, summary: str, writes: bool = False, function: str = "") -> Callable[..., object]:
        parser = add_command(group, name, summary, lazily("stock_commands", function or name))
        parser.set_defaults(action=name)
        add_ledger(parser)
        add_json(parser)
        if writes:
            parser.add_argument(
                "--by", type=_person, default="", metavar="NAME", help="default: your login name"
            )
        return parser.add_argument

    book = action("import", "read the book stock from CSV or xlsx", True, "import_")
    catalogue = action("catalogue", "read the site's item codes from CSV or xlsx", True)
    for option in (book, catalogue):
        option("file", type=Path, metavar="FILE")
        option("--decimal", choices=(".", ","), help="the decimal mark, where the file does not show it")
        option("--encoding", help="of a CSV file that is not UTF-8, UTF-16 or Windows-1252")
    book("--as-of", metavar="TIME", help="when the book was true, such as '2027-01-31 17:00'; default: now")
    book("--partial", action="store_true", help="leave locations that the file does not name as they are")
    book("--add-repeats", action="store_true", help="add up rows for the same item and location")

    action("books", "list the books that are in use")
    action("withdraw", "stop using a book that was wrong", True)("book", metavar="BOOK", help="its id")

    option = action("list", "show the book stock with every movement since", function="list_")
    option("--at", metavar="TIME", help="default: now")
    option("--totals", action="store_true", help="for the whole site, by item")

    for kind, summary in _ENTRIES.items():
        option = action(kind, summary, True, "enter")
        option("location", metavar="LOCATION")
        if kind == "move":
            option("to_location", metavar="TO_LOCATION")
        option(
            "item",
            metavar="ITEM",
            help="the site's code" + "; '' with 0 for an empty location" * (kind == "count"),
        )
        option("quantity", type=int, metavar="PIECES")
        option("--at", metavar="TIME", help="when it was so; default: now")
        option("--note", default="")
        option("--new", action="store_true", help=_NEW)

    action("reviews", "list the cases that wait for a person")
    option = action("history", "list a location's or a gateway's records, newest first")
    option("place", metavar="LOCATION_OR_RIG")
    option("--limit", type=int, default=50)
    option = action("show", "show a record with its corrections")
    option("record", metavar="RECORD", help="its id, or at least six characters of it")
    option("--out", type=Path, metavar="DIR", help="save its pictures here")
    option = action("settle", "confirm or correct a record, or give a passage its location", True)
    option("record", metavar="RECORD", help="its id, or at least six characters of it")
    option("--item", help="default: as suggested")
    option("--quantity", type=int, metavar="PIECES", help="default: as suggested")
    option("--location", default="")
    option("--direction", choices=("in", "out"), default="")
    option("--void", action="store_true", help="it says nothing about the stock")
    option("--at", metavar="TIME", help="or 'now', for a count made on the spot and not from the pictures")
    option("--new", action="store_true", help=_NEW)
    option("--again", action="store_true", help="correct what a person has already settled")
    option("--note", default="")

    action("photos", "write the photos whose markers people confirmed, as COCO")(
        "out", type=Path, metavar="DIR"
    )

    option = action("start", "start a stock-take", True)
    option("name", metavar="NAME")
    option("locations", nargs="*", metavar="LOCATION", help="default: the whole site")
    option("--from", dest="starts", metavar="TIME", help="default: now")
    option("--until", metavar="TIME", help="default: in a week")
    action("takes", "list the stock-takes with their coverage")
    differences = action("differences", "compare the counts with the books")
    differences("--all", action="store_true", help="also the lines that agree")
    export = action("export", "write a stock-take as CSV or xlsx")
    export("file", type=Path, metavar="FILE")
    for option in (differences, export):
        option("--take", metavar="NAME", help="default: the one that is running, or else the last 24 hours")
    action("sign", "freeze a stock-take, and list what is unresolved", True)("name", metavar="NAME")


def _person(name: str) -> str:
    try:
        return name or getpass.getuser()
    except (KeyError, OSError):
        raise argparse.ArgumentTypeError("is needed, since this account has no name") from None
