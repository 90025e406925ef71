"""Other stops and other light, so that a further look does not repeat the mistake of the first."""

from collections.abc import Sequence

_SHIFTS = (-1 / 2, 1 / 4, -1 / 4)  # in shares of the way to the neighbouring stop
_BRIGHTENINGS = (1 / 2, 1.0, 1 / 4)  # in shares of what the strip has left


def varied_stops(stops_m: Sequence[float], variant: int) -> tuple[float, ...]:
    """The first and last stay, so the arm sees as much and goes nowhere that it does not pass anyway."""
    if not variant:
        return tuple(stops_m)
    shift = _SHIFTS[(variant - 1) % len(_SHIFTS)]
    varied = list(stops_m)
    for index in range(1, len(stops_m) - 1):
        neighbour = stops_m[index + 1 if shift > 0 else index - 1]
        varied[index] += abs(shift) * (neighbour - stops_m[index])
    return tuple(varied)


def varied_level(first_level: float, variant: int) -> float:
    """The gate still corrects it, if it is too bright."""
    if not variant:
        return first_level
    return first_level + _BRIGHTENINGS[(variant - 1) % len(_BRIGHTENINGS)] * (1 - first_level)
