"""Moments as the people at a site type and read them."""

import time
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from steel_inventory.domain.errors import InputError

_CLOCKS_DIFFER_NS = 120 * 10**9


@dataclass(frozen=True)
class SiteClock:
    zone: ZoneInfo | None = None  # None until the site has chosen one: then it is this computer's

    @staticmethod
    def named(name: str) -> "SiteClock":
        spelt = {each.casefold(): each for each in available_timezones() - {"localtime"}}
        if (known := spelt.get(name.strip().replace(" ", "_").casefold())) is None:
            raise InputError(f"'{name}' is not a time zone like Europe/Lisbon or America/Sao_Paulo")
        return SiteClock(ZoneInfo(known))

    @property
    def name(self) -> str | None:
        return self.zone.key if self.zone else None

    def moment(self, text: str, end_of_day: bool = False) -> int:
        """ISO 8601, in the site's time unless it has an offset. A bare date is that day's start, or end."""
        is_a_date = len(text) == len("2027-01-31")
        try:
            if is_a_date:
                day = datetime.combine(date.fromisoformat(text), datetime.min.time())
                typed = day + timedelta(days=end_of_day)
            else:
                typed = datetime.fromisoformat(text.replace("Z", "+00:00"))
            if not 1971 <= typed.year <= 2200:
                raise ValueError
        except (ValueError, OverflowError):
            raise InputError(f"'{text}' is not a time like 2027-01-31 or '2027-01-31 17:00'") from None
        if typed.tzinfo is None and not is_a_date:
            self._refuse_if_clocks_change(typed)
        return self.from_wall_time(typed)

    def past_moment(self, text: str | None) -> int:
        """By default, now."""
        at_ns = self.moment(text) if text else time.time_ns()
        if at_ns > time.time_ns() + _CLOCKS_DIFFER_NS:
            raise InputError(f"{text} lies in the future; it is now {self.briefly(time.time_ns())}")
        return min(at_ns, time.time_ns())

    def from_wall_time(self, wall_time: datetime) -> int:
        return round(wall_time.replace(tzinfo=wall_time.tzinfo or self.zone).timestamp() * 10**6) * 1000

    def shown(self, at_ns: int) -> str:
        """With seconds and the offset, for files and programs."""
        return self._wall_time(at_ns).isoformat(" ", "seconds")

    def briefly(self, at_ns: int) -> str:
        return self._wall_time(at_ns).strftime("%Y-%m-%d %H:%M")

    def _wall_time(self, at_ns: int) -> datetime:
        return datetime.fromtimestamp(at_ns // 10**9, self.zone).astimezone(self.zone)

    def _refuse_if_clocks_change(self, typed: datetime) -> None:
        first, second = (self.from_wall_time(typed.replace(fold=fold)) for fold in (0, 1))
        if first > second:
            raise InputError(f"{typed:%Y-%m-%d %H:%M} does not exist here, as the clocks go forward then")
        if first < second:
            choices = f"{self.shown(first)} or {self.shown(second)}"
            raise InputError(f"{typed:%Y-%m-%d %H:%M} comes twice, as the clocks go back; give {choices}")
