"""The site's limit on pictures, and the note that is left when it cannot be held."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection

from steel_inventory.ledger.storage.database import set_setting, setting

DEFAULT_LIMIT_BYTES = 10 * 10**9
_OVERRUN = "evidence_overrun"


@dataclass(frozen=True)
class EvidenceLimit:
    """By default, a signed stock-take keeps every picture for ever."""

    limit_bytes: int = DEFAULT_LIMIT_BYTES
    thin_signed: bool = False  # where rigs alone agreed with the book, key pictures are enough
    keep_signed_days: int = 0  # from the signature; 0 is for ever

    @staticmethod
    def of(connection: Connection) -> "EvidenceLimit":
        stored = {name: setting(connection, f"evidence_{name}") for name in asdict(EvidenceLimit())}
        return EvidenceLimit(**{name: value for name, value in stored.items() if value})

    def save(self, connection: Connection) -> None:
        for name, value in asdict(self).items():
            set_setting(connection, f"evidence_{name}", value)


@dataclass(frozen=True)
class Overrun:
    """What must be kept, where that is more than the limit."""

    noted_ns: int
    limit_bytes: int
    signed_bytes: int
    unsigned_bytes: int
    waiting_bytes: int  # for a person, or to be forwarded

    @staticmethod
    def of(connection: Connection) -> "Overrun | None":
        """As the last pruning found it."""
        stored = setting(connection, _OVERRUN)
        return Overrun(**stored) if stored else None

    @property
    def excess_bytes(self) -> int:
        return self.signed_bytes + self.unsigned_bytes + self.waiting_bytes - self.limit_bytes

    @property
    def sentence(self) -> str:
        kept = {
            "of signed stock-takes": self.signed_bytes,
            "of stock-takes that are not signed yet": self.unsigned_bytes,
            "of records that wait for review or to be forwarded": self.waiting_bytes,
        }
        parts = ", ".join(f"{_shown(size)} {what}" for what, size in kept.items() if size)
        options = "--limit-gb, --thin-signed or --keep-signed-days" if self.signed_bytes else "--limit-gb"
        return (
            f"pictures that must be kept exceed the limit of {_shown(self.limit_bytes)} by "
            f"{_shown(self.excess_bytes)}: {parts}. See `steel-inventory ledger prune` with {options}"
        )


def note_overrun(connection: Connection, overrun: Overrun | None) -> None:
    set_setting(connection, _OVERRUN, overrun and asdict(overrun))


def _shown(size_bytes: int) -> str:
    return f"{size_bytes / 1e9:.1f} GB" if size_bytes >= 10**9 else f"{size_bytes / 1e6:.1f} MB"
