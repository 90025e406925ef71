"""Hearing frequent signals without an executor, which costs several times as much as reading them."""

from collections.abc import Callable
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

_WAIT_NS = 250_000_000


class Listener:
    """A hidden node that no executor spins. It waits and takes as `rclpy.wait_for_message` does."""

    def __init__(self, owner: Node) -> None:
        bare = {"enable_rosout": False, "start_parameter_services": False, "use_global_arguments": False}
        self._owner = owner
        self.node = Node(f"_{owner.get_name()}_signals", namespace=owner.get_namespace(), **bare)
        self._subscriptions: dict[int, Any] = {}

    def subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> None:
        subscription = self.node.create_subscription(
            kind, self._owner.resolve_topic_name(topic), callback, qos
        )
        self._subscriptions[subscription.handle.pointer] = subscription
        self._wait_set = rclpy_implementation.WaitSet(
            len(self._subscriptions), 0, 0, 0, 0, 0, self.node.context.handle
        )

    def hear(self) -> None:
        """Wait a moment for messages, and hand on those that come."""
        self._wait_set.clear_entities()
        for subscription in self._subscriptions.values():
            self._wait_set.add_subscription(subscription.handle)
        self._wait_set.wait(_WAIT_NS)
        for pointer in self._wait_set.get_ready_entities("subscription"):
            subscription = self._subscriptions[pointer]
            if taken := subscription.handle.take_message(subscription.msg_type, False):
                subscription.callback(taken[0])
