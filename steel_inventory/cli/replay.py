"""`replay`: a bag through the gate and the models, without ROS."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.batch import print_line
from steel_inventory.cli.options import (
    AsJson,
    MarkedOut,
    Model,
    RigFile,
    model_folder,
    tell,
)
from steel_inventory.devices.bag import BagCamera
from steel_inventory.domain.progress import progress
from steel_inventory.domain.status import Status
from steel_inventory.perception.loads import LoadReader
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.replay import replay as inspections_of
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.services.reports import describe, report


def replay(
    bag: Annotated[Path, Parameter(help="A bag folder, or a .db3 or .mcap file.")],
    /,
    *,
    out: MarkedOut = None,
    model: Model = None,
    rig: RigFile = None,
    as_json: AsJson = False,
) -> int:
    settings, failed = read_rig(rig), False
    with closing(BagCamera(bag)) as camera:
        for loss in camera.losses:
            tell(f"warning: {loss}")
        classifier = settings.own_classifier.load(model_folder(model))
        inspector = Inspector(
            classifier, settings.counter.load(), LoadReader(classifier, PieceCounter.load())
        )
        inspections = inspections_of(camera, settings.gate, inspector, camera.records)
        for inspection in progress(inspections, "inspection", total=len(camera.records) or camera.frames):
            row = report(inspection, out)
            failed |= inspection.status is Status.ERROR
            print_line(json.dumps(row) if as_json else describe(inspection))
    return int(failed)
