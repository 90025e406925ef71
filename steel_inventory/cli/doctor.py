"""`doctor`: check a rig's file, models and devices."""

import json
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.options import AsJson
from steel_inventory.services.doctor import examine_rig


def doctor(
    rig_file: Path,
    /,
    *,
    out: Annotated[Path, Parameter(help="The folder for the pictures.")] = Path("doctor-output"),
    as_json: AsJson = False,
) -> int:
    failed = False
    for check in examine_rig(rig_file, out):
        failed |= check.status == "failed"
        line = json.dumps(check._asdict()) if as_json else f"{check.status:8}{check.name}: {check.message}"
        print(line, flush=True)
    return int(failed)
