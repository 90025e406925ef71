"""Writing files so that nothing is lost."""

import itertools
import os
from pathlib import Path

from steel_inventory.domain.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file whole or not at all, also across a power cut."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make its new entries survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def new_file(folder: Path, stem: str, suffix: str) -> Path:
    """Create an empty file, numbering its name if that is taken, so that nothing is overwritten."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = folder / f"{stem}{f'_{number}' if number > 1 else ''}{suffix}"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


def write_new(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, and replace nothing."""
    if path.exists():
        raise InputError(f"{path} exists; choose another name")
    if not path.parent.is_dir():
        raise InputError(f"{path.parent} is not a folder")
    write_whole(path, content)
