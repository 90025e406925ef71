"""Trials for the page, which cannot wait minutes for an answer. One runs at a time."""

import logging
import threading
from dataclasses import dataclass

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services.fleet import releases, trials


@dataclass
class TrialRun:
    model: str
    done: int = 0  # records
    is_running: bool = True
    failure: str = ""


class BackgroundTrials:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        self.latest: TrialRun | None = None

    def start(self, actor: Actor, model_hash: str, most: int, since_ns: int) -> None:
        actor.require(Role.CONTROLLER, "try a model")
        trials.require_sensible(most)
        run = TrialRun(releases.story(self._ledger, model_hash).model.hash)
        with self._lock:
            if self.latest and self.latest.is_running:
                raise InputError(f"the trial of {self.latest.model} is still running")
            self.latest = run
        threading.Thread(target=self._run, args=(run, actor, most, since_ns), daemon=True).start()

    def _run(self, run: TrialRun, actor: Actor, most: int, since_ns: int) -> None:
        def on_record(done: int) -> None:
            run.done = done

        try:
            trials.try_model(self._ledger, actor, run.model, None, most, since_ns, on_record)
        except InputError as error:
            run.failure = str(error)
        except Exception:
            logging.getLogger(__name__).exception("the trial of %s failed", run.model)
            run.failure = "the server's log has the cause"
        finally:
            run.is_running = False
