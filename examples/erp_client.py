"""A small ERP that takes stock through the API. It needs only Python's standard library.

    export STEEL_INVENTORY_TOKEN=$(steel-inventory tokens add erp --role controller)
    python examples/erp_client.py http://127.0.0.1:8000

It replaces the catalogue and the book, so give it a ledger of its own.
"""

import json
import os
import sys
import time
import uuid
from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

CATALOGUE = [
    {"code": "R12", "item": "bars", "shape": "round", "size_mm": 12, "length_m": 6, "kg_per_piece": 5.33},
    {"code": "0042", "item": "insulator", "pieces_per_box": 6},
]
KG_A_BAR, INSULATORS_A_BOX = Decimal("5.33"), 6
ATTEMPTS = 5


class SteelInventory:
    def __init__(self, address: str, token: str) -> None:
        self._address, self._token = address.rstrip("/"), token

    def get(self, path: str) -> Any:
        return self._call("GET", f"/api/v1/{path}")

    def every(self, path: str) -> Iterator[Any]:
        following = f"/api/v1/{path}"
        while following:
            page = self._call("GET", following)
            yield from page["items"]
            following = page["next"]

    def send(self, method: str, path: str, body: Any, key: str | None = None) -> Any:
        """Each attempt has the same key, so a write whose answer was lost is not stored twice."""
        return self._call(method, f"/api/v1/{path}", body, key or str(uuid.uuid4()))

    def _call(self, method: str, path: str, body: Any = None, key: str | None = None) -> Any:
        headers = {"Authorization": f"Bearer {self._token}"}
        if key:
            headers |= {"Content-Type": "application/json", "Idempotency-Key": key}
        content = json.dumps(body, default=str).encode() if key else None
        for attempt in range(ATTEMPTS):
            try:
                with urlopen(
                    Request(self._address + path, content, headers, method=method), timeout=60
                ) as answer:
                    return json.load(answer)
            except HTTPError as refusal:
                if refusal.code < 500:
                    sys.exit(f"{method} {path}: {json.load(refusal)['error']}")
            except (URLError, TimeoutError, ConnectionError):
                pass
            time.sleep(2**attempt)
        sys.exit(f"{self._address} does not answer")


class Erp:
    """It holds bars in kilograms and insulators in boxes."""

    def __init__(self, server: SteelInventory) -> None:
        self.server = server
        self.units = {"R12": "KG", "0042": "KAR"}
        self.stock = {
            ("A-01", "R12"): Decimal(533),
            ("A-02", "R12"): Decimal("266.5"),
            ("B-01", "0042"): Decimal(4),
        }

    def send_book(self) -> None:
        lines = [
            {"location": location, "item": item, "quantity": quantity, "unit": self.units[item]}
            for (location, item), quantity in self.stock.items()
        ]
        self.server.send("POST", "books", {"file": "the ERP's stock", "lines": lines})

    def move_goods(self, document: str, kind: str, location: str, item: str, pieces: int) -> None:
        amount = pieces * KG_A_BAR if self.units[item] == "KG" else Decimal(pieces) / INSULATORS_A_BOX
        self.stock[location, item] += amount if kind == "receipt" else -amount
        movement = {"kind": kind, "location": location, "item": item, "quantity": pieces}
        self.server.send("POST", "movements", movement, key=document)

    def apply(self, posting: dict[str, Any]) -> None:
        if posting["unit"] != self.units[posting["item"]]:
            sys.exit(f"{posting['item']} is not held in {posting['unit']}")
        line = posting["location"], posting["item"]
        self.stock[line] = self.stock.get(line, Decimal(0)) + Decimal(str(posting["quantity"]))
        print(
            f"Posted {posting['quantity']:+} {posting['unit']} of {posting['item']} at {posting['location']}"
        )


def main(address: str, token: str) -> None:
    server = SteelInventory(address, token)
    erp, name = Erp(server), time.strftime("ERP %Y-%m-%d %H.%M.%S")
    server.send("PUT", "catalogue", {"items": CATALOGUE})
    erp.send_book()
    erp.move_goods(f"{name} GI-1", "issue", "A-01", "R12", 20)
    erp.move_goods(f"{name} GR-1", "receipt", "B-01", "0042", 12)

    server.send("POST", "stock-takes", {"name": name})
    print(f"Count and sign {name}", flush=True)
    stock_take = f"stock-takes/{quote(name)}"
    while (state := server.get(stock_take)["state"]) == "open":
        time.sleep(1)
    if state != "signed":
        sys.exit(f"{name} was {state}")

    for posting in server.every(f"{stock_take}/postings"):
        erp.apply(posting)
    for line in server.every(f"{stock_take}/not-posted"):
        print(f"Not posted: {line['item']} at {line['location']} ({line['note'] or line['finding']})")
    erp.send_book()


if __name__ == "__main__":
    if len(sys.argv) != 2 or "STEEL_INVENTORY_TOKEN" not in os.environ:
        sys.exit(__doc__)
    main(sys.argv[1], os.environ["STEEL_INVENTORY_TOKEN"])
