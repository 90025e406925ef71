"""`quality`: the gate's verdict on photos."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.batch import Row, for_each_photo, with_reasons
from steel_inventory.cli.options import (
    AsJson,
    RigFile,
)
from steel_inventory.domain.progress import progress
from steel_inventory.domain.record_json import to_json
from steel_inventory.imaging.photos import find_photos, read_photo
from steel_inventory.perception.quality.gate import GateLimits, judge
from steel_inventory.perception.quality.suggestion import suggest_limits
from steel_inventory.rigs.setup.file import read_rig


def quality(
    *photos: Annotated[Path, Parameter(required=True, help="Photos, or folders of them.")],
    suggest: Annotated[bool, Parameter(help="Propose gate limits from a rig's good frames.")] = False,
    rig: RigFile = None,
    as_json: AsJson = False,
) -> int:
    limits = read_rig(rig).gate
    if suggest:
        return _suggest(photos, as_json)
    return for_each_photo(photos, lambda path: to_json(judge(read_photo(path), limits)), _describe, as_json)


def _describe(row: Row) -> str:
    verdict = "accepted" if row["accepted"] else "rejected"
    score = "none" if row["brisque"] is None else f"{row['brisque']:.1f}"
    return with_reasons(f"{verdict}, BRISQUE {score}, mean grey {row['mean']:.0f}", row["reasons"])


def _suggest(photos: Sequence[Path], as_json: bool) -> int:
    verdicts = [judge(read_photo(path), GateLimits()) for path in progress(find_photos(photos), "photo")]
    limits = suggest_limits(verdicts)
    lines = ["gate:", *(f"  {name}: {value:g}" for name, value in limits.model_dump().items())]
    print(limits.model_dump_json() if as_json else "\n".join(lines))
    return 0
