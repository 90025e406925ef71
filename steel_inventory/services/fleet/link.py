"""A rig's contact with the ledger that people work in: it reports how it is, and fetches released models."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.fleet import ModelInUse, ModelKind, RigReport
from steel_inventory.ledger.fleet import reports
from steel_inventory.ledger.housekeeping import Housekeeping
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.forwarding import require_alike
from steel_inventory.perception.items.site import Site, site_folder
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER, Rig
from steel_inventory.services.fleet.fetching import ModelFetcher
from steel_inventory.services.fleet.model_folder import RigModelFolder
from steel_inventory.services.fleet.pauses import StoreWithPauses

_LOOK_EVERY_SEC, _REPORT_EVERY_SEC = 5.0, 15.0


class FleetLink:
    def __init__(
        self,
        rig: Rig,
        sim_time: bool,
        own_ledger: Ledger,
        store: StoreWithPauses,
        housekeeping: Housekeeping,
        lacking: Callable[[], dict[str, str]],
    ) -> None:
        self._rig, self._store, self._housekeeping, self._lacking = rig, store, housekeeping, lacking
        self._practice = rig.ledger_file(sim_time).name == PRACTICE_LEDGER
        self._ledger = None if rig.central_ledger else own_ledger
        self._folder = RigModelFolder.of(rig, sim_time)
        self._fetcher = ModelFetcher(self._folder, store.in_the_next_pause)
        self._site = Site(site_folder(rig.own_classifier.model, rig.own_classifier.site))
        self._references: tuple[object, int] = (), 0
        self._sent: RigReport | None = None
        self._due, self._fetch_problem = 0.0, ""
        self.problem, self.last_contact = "", 0.0

    def start(self, stopping: threading.Event) -> threading.Thread:
        """Its steps are transactions and whole files, so the thread may be cut off anywhere."""

        def keep_in_touch() -> None:
            self.once()
            while not stopping.wait(_LOOK_EVERY_SEC):
                self.once()
            self.once(has_stopped=True)

        thread = threading.Thread(target=keep_in_touch, daemon=True)
        thread.start()
        return thread

    def once(self, has_stopped: bool = False) -> None:
        try:
            ledger = self._ledger = self._ledger or self._central()
            self._send(ledger, replace(self.report(), has_stopped=has_stopped))
            self.problem = ""
        except (OSError, InputError) as error:
            self.problem = str(error)
            return
        try:
            if self._rig.takes_released_models and not has_stopped:
                self._fetcher.once(ledger)
            self._fetch_problem = ""
        except (OSError, InputError) as error:
            self._fetch_problem = f"released models cannot be fetched: {error}"

    def report(self) -> RigReport:
        problems = self._housekeeping.problem, self._folder.lessons_problem(), self._fetch_problem
        return RigReport(
            rig=self._rig.name,
            kind=self._rig.kind,
            lacking=self._lacking(),
            problems=tuple(filter(None, problems)),
            waiting=self._housekeeping.waiting,
            models=tuple(model for model in map(self._model, ModelKind) if model.hash),
            takes_releases=self._rig.takes_released_models,
            references=self._references_in_use(),
            is_inspecting=self._store.is_inspecting,
        )

    def _central(self) -> Ledger:
        central = Ledger(self._rig.central_ledger, create=False)
        try:
            with central.reading() as connection:
                require_alike(connection, central, self._rig.name, self._practice)
        except (OSError, InputError):
            central.close()
            raise
        return central

    def _send(self, ledger: Ledger, report: RigReport) -> None:
        if report != self._sent or time.monotonic() >= self._due:
            with ledger.writing(alone=False) as connection:
                reports.keep(connection, replace(report, sent_ns=time.time_ns()))
            self._sent, self._due, self.last_contact = (
                report,
                time.monotonic() + _REPORT_EVERY_SEC,
                time.time(),
            )

    def _model(self, kind: ModelKind) -> ModelInUse:
        model = self._folder.in_use(kind)
        refused, problem = self._fetcher.refused.get(kind, (model.refused, model.problem))
        return replace(model, refused=refused, problem=problem)

    def _references_in_use(self) -> int:
        if (version := self._site.version()) != self._references[0]:
            try:
                self._references = version, len(self._site.references())
            except InputError:
                return 0  # the classifier's node says why
        return self._references[1]
