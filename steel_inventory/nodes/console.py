"""A terminal for whoever carries the hand-placed frame."""

import threading

from std_srvs.srv import Trigger

from steel_inventory.domain.errors import InputError
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import Caller
from steel_inventory.srv import Step

_STEP_SEC = 120.0


class ConsoleNode(InventoryNode):
    def __init__(self) -> None:
        super().__init__("console")
        self._step = Caller(self, Step, "manual_rig/step", _STEP_SEC)
        self._cancel = self.create_client(Trigger, "manual_rig/cancel")
        # Not a worker, since Ctrl-C must not wait for a line of input.
        threading.Thread(target=self.guarded, args=(self._converse,), daemon=True).start()

    def _converse(self) -> None:
        try:
            while True:
                location = input("Location: ").strip()
                self._one_place(
                    location, input("Item, to save pairs for training (Enter for none): ").strip()
                )
        except EOFError:
            self.stopping.set()

    def _one_place(self, location: str, item: str) -> None:
        stop = 1
        while input(f"Put the frame at stop {stop} and press Enter (c cancels): ").strip().lower() != "c":
            try:
                reply = self._step(Step.Request(location=location, item=item))
            except InputError as error:
                print(error)
                continue
            stop, result = reply.stops_done + 1, reply.inspection
            if reply.problems:
                print("Not accepted:", *reply.problems, sep="\n  ")
            if result.status:
                print(
                    " ".join([f"{result.status}:", *([str(result.count)] * (result.count > 0)), result.item])
                )
                print(*result.reasons, sep="\n")
                return
        answered = threading.Event()
        self._cancel.call_async(Trigger.Request()).add_done_callback(lambda _: answered.set())
        print("Cancelled." if answered.wait(_STEP_SEC) else "The rig does not answer.")


if __name__ == "__main__":
    run(ConsoleNode)
