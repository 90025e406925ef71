"""Labels that only one load has: GS1's serial numbers, and the site's own bundle numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from sqlalchemy import ColumnElement, Connection, Text, cast

from steel_inventory.domain.gs1 import serial_in
from steel_inventory.ledger.storage.database import set_setting, setting
from steel_inventory.ledger.storage.entries import COLUMNS

_SETTING = "serial_labels"
HAS_LABELS: ColumnElement[bool] = cast(COLUMNS.content, Text).like('%"labels":_["%')


@dataclass(frozen=True)
class SerialLabels:
    """Any other text may be on many loads, as a heat number or a maker's web address is."""

    patterns: Sequence[str] = ()  # such as BN-*

    @staticmethod
    def of(connection: Connection) -> "SerialLabels":
        return SerialLabels(tuple(setting(connection, _SETTING) or ()))

    def save(self, connection: Connection) -> None:
        set_setting(connection, _SETTING, list(self.patterns))

    def among(self, labels: Iterable[str]) -> set[str]:
        return {serial for text in labels if (serial := serial_in(text) or self._if_a_bundle_number(text))}

    def _if_a_bundle_number(self, text: str) -> str | None:
        return text if any(fnmatchcase(text, pattern) for pattern in self.patterns) else None
