"""A record's pictures: what is stored of each view, and the ways to get them back."""

from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import new_file
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.key_views import most_telling_view
from steel_inventory.domain.view import View
from steel_inventory.imaging.encoding import depth_from_png, depth_png, from_jpeg, jpeg
from steel_inventory.imaging.resizing import rescale
from steel_inventory.imaging.sweep_folder import INDEX_NAME, Sweep, sweep_index
from steel_inventory.ledger.storage import entries, pictures
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services.reports import marked_picture

MOST_TELLING = "telling"
_THUMBNAIL_WIDTH = 320
_ENCODED: WeakKeyDictionary[Frame, tuple[bytes, bytes | None]] = WeakKeyDictionary()


def files_of(frame: Frame) -> tuple[bytes, bytes | None]:
    """Its colour and depth. They are kept as long as the frame, so a rig can make them ahead of storing."""
    if frame not in _ENCODED:
        _ENCODED[frame] = jpeg(frame.color), None if frame.depth is None else depth_png(frame.depth)
    return _ENCODED[frame]


def with_files(inspection: Inspection) -> tuple[Inspection, dict[str, bytes]]:
    """Colour and depth as files, and the inspection that names them. Marks are drawn on demand."""
    views, files = [], {}
    for number, view in enumerate(inspection.every_view, 1):
        stem, (color, depth) = f"{number:02}_{view.camera}", files_of(view.pixels)
        view = replace(view, picture=f"{stem}.jpg", marked=f"{stem}_marked.jpg")
        files[view.picture] = color
        if depth is not None:
            view = replace(view, depth_picture=f"{stem}_depth.png")
            files[view.depth_picture] = depth
        views.append(view)
    top_view = views.pop() if inspection.top_view else None
    return replace(inspection, views=tuple(views), top_view=top_view), files


def available_names(connection: Connection, recorded: Inspection) -> list[str]:
    """The stored files, and the marked pictures that can be drawn from them."""
    stored = pictures.names(connection, recorded.id)
    return sorted({*stored, *(view.marked for view in recorded.every_view if view.picture in stored)} - {""})


def picture(ledger: Ledger, record_id: str, name: str, as_thumbnail: bool = False) -> bytes | None:
    with ledger.reading() as connection:
        recorded = entries.as_recorded(connection, entries.one(connection, record_id).id)
        if name == MOST_TELLING and (view := most_telling_view(recorded)):
            name = view.marked or view.picture
        content = _file(connection, recorded, name)
    if content is None or not as_thumbnail:
        return content
    whole = from_jpeg(content)
    return jpeg(rescale(whole, min(1.0, _THUMBNAIL_WIDTH / whole.shape[1])))


def frame_of(connection: Connection, recorded: Inspection, view: View) -> Frame | None:
    """None if its pictures have been pruned."""
    color = pictures.content(connection, recorded.id, view.picture)
    depth = pictures.content(connection, recorded.id, view.depth_picture)
    return view.frame_of(from_jpeg(color), depth_from_png(depth) if depth else None) if color else None


def sweep_of(connection: Connection, recorded: Inspection) -> Sweep | None:
    frames = [frame_of(connection, recorded, view) for view in _posed_views(recorded)]
    if not frames or None in frames:
        return None
    length, width, height = recorded.location_size_m
    return Sweep((length, width, height), tuple(filter(None, frames)))


def save(ledger: Ledger, record_id: str, folder: Path) -> None:
    """Every picture of a record. If its views have poses, the folder is also a sweep folder."""
    with ledger.reading() as connection:
        recorded = entries.as_recorded(connection, entries.one(connection, record_id).id)
        names = available_names(connection, recorded)
        posed = [view for view in _posed_views(recorded) if view.picture in names]
        if posed and (folder / INDEX_NAME).exists():
            raise InputError(f"{folder} already holds a sweep; choose another folder")
        saved_as = {}
        for name in names:
            path = new_file(folder, Path(name).stem, Path(name).suffix)
            path.write_bytes(_file(connection, recorded, name) or b"")
            saved_as[name] = path.name
    if posed:
        views = [
            replace(v, picture=saved_as[v.picture], depth_picture=saved_as[v.depth_picture]) for v in posed
        ]
        (folder / INDEX_NAME).write_bytes(sweep_index(recorded.location_size_m, views))


def _posed_views(recorded: Inspection) -> list[View]:
    return [
        view for view in recorded.views if view.is_accepted and view.pose and view.lens and view.depth_picture
    ]


def _file(connection: Connection, recorded: Inspection, name: str) -> bytes | None:
    if (stored := pictures.content(connection, recorded.id, name)) is not None:
        return stored
    for view in recorded.every_view:
        if name == view.marked and (plain := pictures.content(connection, recorded.id, view.picture)):
            return jpeg(marked_picture(view, from_jpeg(plain)))
    return None
