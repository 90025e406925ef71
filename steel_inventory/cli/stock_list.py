"""`stock list`. Programs ask it often, so it loads nothing that reads files or pictures."""

from steel_inventory.cli.options import AsJson, LedgerPlace, tell
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import stock
from steel_inventory.services.site_time import clock_of
from steel_inventory.services.tables import print_rows


def list_stock(
    *, at: str | None = None, totals: bool = False, ledger: LedgerPlace = None, as_json: AsJson = False
) -> None:
    """Show the book stock with every movement since.

    Args:
        at: The moment. Default: now.
        totals: For the whole site, by item.
    """
    opened = Ledger(ledger, create=False)
    found = stock.stock_at(opened, clock_of(opened).past_moment(at), totals)
    columns = ("item", "quantity", "book") if totals else ("location", "item", "quantity", "book")
    print_rows(found.rows, as_json, columns)
    if faults := sum(holding.is_a_fault_of_the_book for holding in found.holdings):
        tell(f"Note: negative stock is a fault of the book, here in {faults} of {len(found.holdings)} lines")
