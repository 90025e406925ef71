"""The rig file's settings for the two models. Their libraries load only in the nodes that run them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator

from steel_inventory.classifying.vote import VoteSettings
from steel_inventory.model_folder import folder_or_shipped
from steel_inventory.runtime import RuntimeSettings
from steel_inventory.validation import SettingsPath

if TYPE_CHECKING:
    from steel_inventory.classifying.classifier import Classifier
    from steel_inventory.counting.counter import BarCounter


class ClassifierSettings(VoteSettings, RuntimeSettings):
    model: SettingsPath | None = None

    def load(self, model: Path | None = None) -> "Classifier":
        from steel_inventory.classifying.classifier import Classifier

        return Classifier(model or self.model, vote=self, runtime=self)


class CounterSettings(RuntimeSettings):
    model: Annotated[SettingsPath, BeforeValidator(lambda name: folder_or_shipped(Path(name)))] | None = None

    def load(self) -> "BarCounter":
        from steel_inventory.counting.counter import BarCounter

        return BarCounter.load(self.model, runtime=self)
