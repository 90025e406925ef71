"""A count of pieces as the record's observations: the item, and each foreign object apart."""

from steel_inventory.domain.grid import Grid
from steel_inventory.domain.observation import Basis, Marker, Observation, Quantity
from steel_inventory.domain.pieces import PieceCount, PieceMarker
from steel_inventory.domain.status import Status

_BASES = {Status.COUNTED: Basis.SEEN, Status.ESTIMATED: Basis.ESTIMATED}


def pieces_observed(item: str, result: PieceCount, grid: Grid, view: int) -> tuple[Observation, ...]:
    quantity = None
    if result.count is not None and result.low is not None and result.high is not None:
        quantity = Quantity(result.count, result.low, result.high, _BASES.get(result.status, Basis.SUGGESTED))
    markers = tuple(_in_top_view(each, grid) for each in result.markers)
    pieces = Observation(item, quantity, view=view, markers=markers, reasons=result.reasons)
    one = Quantity.exactly(1, Basis.SUGGESTED)
    foreign = [
        Observation(None, one, view=view, markers=(_in_top_view(each, grid),)) for each in result.foreign
    ]
    return pieces, *foreign


def _in_top_view(marker: PieceMarker, grid: Grid) -> Marker:
    column, row = grid.to_pixels(marker.x_m, marker.y_m)
    size = round(2 * marker.radius_m / grid.cell_m, 1)
    return Marker(round(float(column) + 0.5, 1), round(float(row) + 0.5, 1), size, size)
