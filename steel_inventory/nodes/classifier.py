"""The item classifier as a node."""

from typing import Any

from steel_inventory.domain.frames import Frame
from steel_inventory.msg import Classification
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.following import follow_topics
from steel_inventory.nodes.frame_messages import frame_from, header_of
from steel_inventory.nodes.record_messages import to_message
from steel_inventory.rigs.setup.cameras import ImageTopics
from steel_inventory.rigs.setup.models import ClassifierSettings
from steel_inventory.srv import Classify


class _Settings(ClassifierSettings, ImageTopics):
    pass


class ClassifierNode(InventoryNode):
    def __init__(self) -> None:
        super().__init__("classifier")
        settings = self.settings(_Settings, self.rig.classifier.model_dump())
        self._classifier = settings.load()
        self._results = self.create_publisher(Classification, "~/result", 100)
        serve(self, Classify, "~/classify", self._answer)
        follow_topics(self, settings, self._classify)

    def _answer(self, request: Any, response: Any) -> None:
        response.result = self._classify(frame_from(request.view))

    def _classify(self, frame: Frame) -> Any:
        message = to_message(self._classifier.classify(frame), header_of(frame))
        self._results.publish(message)
        return message


if __name__ == "__main__":
    run(ClassifierNode)
