"""One kind of model in a running node, which follows what the rig's node wants."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

from steel_inventory.domain.fleet import ModelInUse, ModelKind
from steel_inventory.services.fleet.model_folder import RigModelFolder

Loaded = TypeVar("Loaded")
_OWN = ""  # in place of a hash: the shipped model, or the one that the rig file names


class ModelSlot(Generic[Loaded]):
    """`load` takes a released model's folder, or None for the rig's own, and also returns the hash."""

    def __init__(
        self,
        kind: ModelKind,
        load: Callable[[Path | None], tuple[Loaded, str]],
        folder: RigModelFolder | None,
        follows: bool = True,
        tell: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._kind, self._load, self._folder, self._follows, self._tell = kind, load, folder, follows, tell
        self._lock = threading.Lock()
        self._version = folder.version() if folder else ()
        self._fatal = folder.in_use(kind).loading if folder else ""
        self._state = ModelInUse(kind)
        self._choose()

    def get(self) -> Loaded:
        """Every request asks anew, so none is answered by a model that the rig has moved on from."""
        with self._lock:
            if self._folder and (version := self._folder.version()) != self._version:
                self._version = version
                self._choose()
            return self._model

    def _choose(self) -> None:
        """The first that works of the wanted ones, or else the rig's own."""
        wanted = self._folder.wanted().get(self._kind, []) if self._folder and self._follows else []
        refused, problem = "", ""
        for candidate in (*wanted, _OWN):
            if not (why_not := self._change_to(candidate)):
                break
            self._tell(f"the {self._kind} {candidate or 'of the rig file'} is not used: {why_not}")
            refused, problem = (refused, problem) if problem else (candidate, why_not)
        self._say(replace(self._state, loading="", refused=refused, problem=problem))

    def _change_to(self, candidate: str) -> str:
        """Returns why not, or nothing."""
        state = self._state
        if state.hash and candidate == (state.hash if state.is_released else _OWN):
            return ""
        if candidate and candidate == self._fatal:
            return "the node ended while loading it; restart the rig to try again"
        self._say(replace(state, loading=candidate))
        try:
            model, model_hash = self._load(
                self._folder.path / candidate if self._folder and candidate else None
            )
        except Exception as error:  # onnxruntime's own errors have no other common base
            if not (candidate or state.hash):
                raise  # at the start, with nothing else to work with
            return " ".join(str(error).split()) or repr(error)
        if candidate and model_hash != candidate:
            return f"its hash is {model_hash}"
        self._model, self._state = model, ModelInUse(self._kind, model_hash, is_released=bool(candidate))
        if candidate or state.hash:
            self._tell(f"the {self._kind} is now {model_hash}")
        return ""

    def _say(self, state: ModelInUse) -> None:
        self._state = state
        if self._folder:
            self._folder.say_in_use(state)
