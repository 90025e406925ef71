"""Stock-takes: a period, its locations, and a signature that freezes the result."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from sqlalchemy import ColumnElement, Connection, func, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import DAY_NS, name_of, shown
from steel_inventory.ledger.importing.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import exports, passages
from steel_inventory.ledger.reconciliation.comparison import Line, compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.storage import entries, schema
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, LOOKS, MOVEMENTS, Entry

DEFAULT_DAYS = 7


@dataclass(frozen=True)
class Take:
    name: str  # empty for the last 24 hours, which stand in where no stock-take is running
    starts_ns: int
    ends_ns: int
    author: str = ""
    locations: Sequence[str] = ()  # none for the whole site
    signed_ns: int | None = None
    signed_by: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name or 'The last 24 hours'}: {shown(self.starts_ns)} to {shown(self.ends_ns)}"


@dataclass(frozen=True)
class Coverage:
    locations: int
    seen: int
    final: int

    @staticmethod
    def of(lines: Sequence[Line]) -> "Coverage":
        lines = [line for line in lines if line.location]
        everywhere = {line.location for line in lines}
        seen = {line.location for line in lines if line.finding != "not_seen"}
        return Coverage(
            len(everywhere), len(seen), len(everywhere - {line.location for line in lines if not line.final})
        )


def start(
    ledger: Ledger, name: str, author: str, starts_ns: int, ends_ns: int | None, locations: Sequence[str]
) -> Take:
    places = sorted({name_of("location", location) for location in locations})
    ends_ns = ends_ns or max(starts_ns, time.time_ns()) + DEFAULT_DAYS * DAY_NS
    take = Take(name_of("name", name), starts_ns, ends_ns, name_of("author", author), places)
    if take.ends_ns <= take.starts_ns:
        raise InputError("a stock-take must end after it starts")
    with ledger.entering() as connection:
        if any(other.name == take.name for other in every_take(connection)):
            raise InputError(f"there is already a stock-take named {take.name}")
        connection.execute(
            schema.takes.insert().values({c.name: getattr(take, c.name) for c in schema.takes.c})
        )
    return take


def every_take(connection: Connection) -> list[Take]:
    """Newest first."""
    signed = schema.sign_offs.c
    query = select(schema.takes, signed.signed_ns, signed.author.label("signed_by")).outerjoin(
        schema.sign_offs
    )
    return [
        Take(**row._asdict()) for row in connection.execute(query.order_by(schema.takes.c.starts_ns.desc()))
    ]


def find_take(connection: Connection, name: str | None) -> Take:
    """By default, the newest that is running."""
    now, takes = time.time_ns(), every_take(connection)
    if not name:
        running = (take for take in takes if take.starts_ns <= now < take.ends_ns and not take.signed_ns)
        return next(running, Take("", now - DAY_NS, now + 1))
    for take in takes:
        if take.name == name:
            return take
    raise InputError(f"there is no stock-take named {name}")


def lines_of(connection: Connection, take: Take) -> list[Line]:
    if take.signed_ns:
        frozen = select(schema.sign_offs.c.lines).where(schema.sign_offs.c.take == take.name)
        return [Line(**line) for line in connection.scalars(frozen).one()]
    expected, catalogue = Expected(connection), Catalogue.of(connection)
    until_ns, looks = min(time.time_ns(), take.ends_ns), _looks(connection, take)
    locations = take.locations or sorted({*expected.locations(until_ns), *looks})
    expected.prepare((look.location, look.at_ns) for each in looks.values() for look in each)
    expected.prepare((location, until_ns) for location in locations)
    lines = [
        line
        for place in locations
        for line in compare(place, looks.get(place, ()), expected, catalogue, until_ns)
    ]

    # What went through a gateway came from some location, or went to one, and may explain a difference there.
    book = expected.whole_book(until_ns)
    since_ns = book.as_of_ns if book else 0
    unplaced = passages.net_change(connection, catalogue, since_ns, until_ns)
    lines = [_with_unplaced(line, unplaced.get(line.item or "", 0)) for line in lines]
    waiting = [] if take.locations else passages.waiting(connection, catalogue, since_ns, until_ns)
    return lines + [_waiting_passage(each) for each in waiting if each.at_ns >= min(since_ns, take.starts_ns)]


def _with_unplaced(line: Line, change: int) -> Line:
    if (line.difference or 0) * change <= 0:
        return line
    note = f"{abs(change)} came {'in' if change > 0 else 'out'} through gateways and have no location"
    return replace(line, note="; ".join(filter(None, [line.note, note])))


def _waiting_passage(passage: Entry) -> Line:
    note = f"a passage at {passage.source} awaits review"
    return Line(
        "",
        passage.item,
        0,
        None,
        "not_counted",
        False,
        note=note,
        counted_ns=passage.at_ns,
        record=passage.id,
    )


def sign(ledger: Ledger, name: str, author: str, fingerprint: str | None = None) -> list[Line]:
    """`fingerprint` is that of the lines which the person has read."""
    with ledger.entering() as connection:
        take = find_take(connection, name_of("stock-take's name", name))
        if take.signed_ns:
            raise InputError(f"{take.signed_by} signed {take.name} on {shown(take.signed_ns)}")
        lines, now, author = lines_of(connection, take), time.time_ns(), name_of("author", author)
        if fingerprint not in (None, exports.fingerprint(lines)):
            raise InputError("the stock-take changed while you were reading it; check it again, then sign")
        about = [take.title, f"Signed by {author} on {shown(now)}"]
        files = {"csv": exports.as_csv(lines), "xlsx": exports.as_xlsx(lines, about)}
        signature = {
            "take": take.name,
            "signed_ns": now,
            "author": author,
            "lines": [asdict(each) for each in lines],
        }
        connection.execute(schema.sign_offs.insert().values(**signature, **files))
        for looks in _looks(connection, take).values():
            connection.execute(
                schema.signed_records.insert(), [{"take": take.name, "record_id": look.id} for look in looks]
            )
    return lines


def export(connection: Connection, take: Take, ending: str) -> bytes:
    """A signed stock-take gives the very bytes that were made at its signing."""
    if take.signed_ns:
        table = schema.sign_offs.c
        return bytes(connection.scalars(select(table[ending]).where(table.take == take.name)).one())
    lines = lines_of(connection, take)
    return exports.as_csv(lines) if ending == "csv" else exports.as_xlsx(lines, [take.title, "Not signed"])


def arrived_after_signing(connection: Connection, take: Take) -> int:
    """Records from before the signature that came or were corrected too late for it."""
    if not take.signed_ns:
        return 0
    corrected = select(schema.corrections.c.record_id).where(schema.corrections.c.made_ns > take.signed_ns)
    late = (COLUMNS.received_ns > take.signed_ns) | COLUMNS.id.in_(corrected)
    query = select(COLUMNS.location, func.count()).where(
        *_within(take), COLUMNS.at_ns <= take.signed_ns, late
    )
    counts = connection.execute(query.where(COLUMNS.kind.in_(LOOKS + MOVEMENTS)).group_by(COLUMNS.location))
    return sum(count for location, count in counts if not take.locations or location in take.locations)


def _within(take: Take) -> list[ColumnElement[bool]]:
    return [COLUMNS.at_ns >= take.starts_ns, COLUMNS.at_ns < take.ends_ns, COLUMNS.location != ""]


def _looks(connection: Connection, take: Take) -> dict[str, list[Entry]]:
    looks, wanted = defaultdict(list), set(take.locations)
    for look in entries.find(
        connection, *_within(take), COLUMNS.kind.in_(LOOKS), COLUMNS.status.not_in(("void", "draft"))
    ):
        if not wanted or look.location in wanted:
            looks[look.location].append(look)
    return dict(looks)
