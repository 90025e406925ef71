"""Which writes a transaction sees, and at which locations two transactions see different records.

Triggers note the locations of every record that is added or corrected in `touched_locations`, under a mark.
SQLite has one writer at a time, so its marks simply count up. PostgreSQL's writers finish in any order:
there the mark is the transaction's id, and a version also says which lower ids were still unfinished.
"""

from dataclasses import dataclass

from sqlalchemy import Connection, func, or_, select, text

from steel_inventory.ledger.storage.schema.record_tables import touched_locations

_TOUCHED = touched_locations.c
_OF_POSTGRESQL = text(
    "SELECT pg_postmaster_start_time() || ' ' || 'touched_locations'::regclass::oid, txid_snapshot_xmax(s), "
    "ARRAY(SELECT txid_snapshot_xip(s)), txid_current_if_assigned() FROM txid_current_snapshot() AS s"
)


@dataclass(frozen=True)
class Version:
    origin: str  # marks start anew in a ledger that was restored in another's place
    next_mark: int
    unfinished: frozenset[int] = frozenset()
    own_mark: int | None = None  # of a writer on PostgreSQL

    @staticmethod
    def seen_by(connection: Connection) -> "Version":
        if connection.dialect.name == "sqlite":
            last_mark = connection.scalar(select(func.max(_TOUCHED.mark))) or 0
            return Version(connection.info["file_id"], last_mark + 1)
        origin, next_mark, unfinished, own_mark = connection.execute(_OF_POSTGRESQL).one()
        return Version(origin, next_mark, frozenset(unfinished), own_mark)

    def includes(self, other: "Version") -> bool:
        """Whether this sees every write that the other does."""
        finished_there = (
            mark for mark in self.unfinished if mark < other.next_mark and mark not in other.unfinished
        )
        return self.origin == other.origin and self.next_mark >= other.next_mark and not any(finished_there)


def touched_between(connection: Connection, earlier: Version, now: Version) -> set[str]:
    """`now` is the connection's own version."""
    one_by_one = sorted(earlier.unfinished | ({now.own_mark} if now.own_mark else set()))
    is_new = or_(_TOUCHED.mark.between(earlier.next_mark, now.next_mark - 1), _TOUCHED.mark.in_(one_by_one))
    return set(connection.scalars(select(_TOUCHED.location).where(is_new).distinct()))
