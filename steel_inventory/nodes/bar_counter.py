"""The bar counter as a node."""

from functools import partial
from typing import Any

from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from steel_inventory.domain.area_settings import AreaSettings
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.validation import validated
from steel_inventory.msg import BarCount
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.following import follow_topics
from steel_inventory.nodes.frame_messages import frame_from, header_of, image_message
from steel_inventory.nodes.markers import bar_markers
from steel_inventory.nodes.record_messages import to_message
from steel_inventory.nodes.released_models import following_releases
from steel_inventory.perception.bars.drawing import draw_marks
from steel_inventory.rigs.setup.cameras import ImageTopics
from steel_inventory.rigs.setup.models import CounterSettings
from steel_inventory.services.fleet.loading import load_counter
from steel_inventory.srv import Count


class _Settings(CounterSettings, ImageTopics):
    area: AreaSettings = AreaSettings()  # for pictures from the topics


class BarCounterNode(InventoryNode):
    def __init__(self) -> None:
        super().__init__("bar_counter")
        settings = self.settings(_Settings, self.rig.counter.model_dump())
        self._counter = following_releases(self, ModelKind.COUNTER, partial(load_counter, settings))
        self._results = self.create_publisher(BarCount, "~/result", 100)
        self._pictures = self.create_publisher(Image, "~/marked_image", 5)
        self._markers = self.create_publisher(MarkerArray, "~/markers", 10)
        serve(self, Count, "~/count", self._answer)
        follow_topics(self, settings, lambda frame: self._count(frame, settings.area.area))

    def _answer(self, request: Any, response: Any) -> None:
        given = {
            "region": list(request.region),
            "depth_window_m": list(request.depth_window_m),
            "bar_size_px": request.bar_size_px,
            "shape": request.shape,
            "length_m": request.length_m,
            "size_mm": request.size_mm,
        }
        area = validated(AreaSettings, {name: value for name, value in given.items() if value}, "count").area
        response.result = self._count(frame_from(request.view), area)

    def _count(self, frame: Frame, area: CountingArea) -> Any:
        result = self._counter.get().count(frame, area)
        message = to_message(result, header_of(frame))
        self._results.publish(message)
        if self._pictures.get_subscription_count():
            self._pictures.publish(
                image_message(draw_marks(frame.color, result, area.region), message.header)
            )
        if self._markers.get_subscription_count():
            self._markers.publish(bar_markers(result, frame))
        return message


if __name__ == "__main__":
    run(BarCounterNode)
