"""The item classifier and the counter of pieces, as a node. They share the site's references."""

from functools import partial
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.domain.frames import Frame
from steel_inventory.msg import Classification
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.following import follow_topics
from steel_inventory.nodes.frame_messages import frame_from, header_of, image_message
from steel_inventory.nodes.record_messages import to_message
from steel_inventory.nodes.released_models import folder_of, following_releases
from steel_inventory.perception.loads import LoadReader, checked_sweep
from steel_inventory.rigs.setup.cameras import ImageTopics
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER
from steel_inventory.rigs.setup.models import ClassifierSettings
from steel_inventory.services.fleet.loading import load_classifier, load_piece_counter
from steel_inventory.srv import Classify, ReadLoad

_LEARN_EVERY_SEC = 10.0


class _Settings(ClassifierSettings, ImageTopics):
    pass


class ClassifierNode(InventoryNode):
    def __init__(self) -> None:
        super().__init__("classifier")
        settings = self.settings(_Settings, self.rig.own_classifier.model_dump())
        self._classifier = following_releases(self, ModelKind.CLASSIFIER, partial(load_classifier, settings))
        self._pieces = following_releases(self, ModelKind.PIECES, partial(load_piece_counter, settings))
        self._results = self.create_publisher(Classification, "~/result", 100)
        serve(self, ReadLoad, "~/read_load", self._read_load)
        serve(self, Classify, "~/classify", self._answer)
        follow_topics(self, settings, self._classify)
        if self.rig.central_ledger or (self.rig.location and self.rig.learns_from_people):
            self.in_background(self._keep_learning)

    def _answer(self, request: Any, response: Any) -> None:
        response.result = self._classify(frame_from(request.view))

    def _classify(self, frame: Frame) -> Any:
        message = to_message(self._classifier.get().classify(frame), header_of(frame))
        self._results.publish(message)
        return message

    def _read_load(self, request: Any, response: Any) -> None:
        loads = LoadReader(self._classifier.get(), self._pieces.get())
        top = loads.read(checked_sweep(request.location_size_m, map(frame_from, request.views)))
        response.result = to_message(top)
        response.picture = image_message(top.pixels.color, response.result.header)
        self._results.publish(response.result.classification)

    def _keep_learning(self) -> None:
        # Here, so that a classifier without a rig does not load the database's libraries.
        from steel_inventory.ledger.storage.database import Ledger
        from steel_inventory.services.fleet.learning import RigLearning

        rig, own_ledger = self.rig, self.rig.ledger_file(self.get_parameter("use_sim_time").value)
        learning = RigLearning(
            self._classifier.get(),
            rig.name,
            practice=own_ledger.name == PRACTICE_LEDGER,
            shares=bool(rig.central_ledger),
            learns=rig.learns_from_people,
            has_sweeps=bool(rig.location),
        )
        ledger, problem, folder = None, "", folder_of(self)
        while not self.stopping.wait(_LEARN_EVERY_SEC):
            try:
                ledger = ledger or Ledger(rig.central_ledger or own_ledger, create=False)
                learning.use(self._classifier.get())
                for new in learning.catch_up(ledger, lambda: not self.stopping.is_set()):
                    self.get_logger().info(f"learnt {new.pieces} {new.item} from {new.source}")
                problem = ""
            except (OSError, InputError) as error:
                if str(error) != problem:
                    self.get_logger().warning(f"nothing can be learnt or shared now: {error}")
                problem = str(error)
            if folder:
                folder.say_lessons_problem(problem and f"nothing can be learnt or shared now: {problem}")


if __name__ == "__main__":
    run(ClassifierNode)
