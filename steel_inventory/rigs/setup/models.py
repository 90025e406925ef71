"""The rig file's settings for the two models. Their libraries load only in the nodes that run them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import ValidatorFunctionWrapHandler, WrapValidator

from steel_inventory.domain.validation import SettingsPath
from steel_inventory.perception.items.vote import VoteSettings
from steel_inventory.perception.model_folder import folder_or_shipped
from steel_inventory.perception.runtime import RuntimeSettings

if TYPE_CHECKING:
    from steel_inventory.perception.bars.counter import BarCounter
    from steel_inventory.perception.items.classifier import Classifier


class ClassifierSettings(VoteSettings, RuntimeSettings):
    model: SettingsPath | None = None

    def load(self, model: Path | None = None) -> "Classifier":
        from steel_inventory.perception.items.classifier import Classifier

        return Classifier(model or self.model, vote=self, runtime=self)


def _model_folder(given: str | Path, beside_the_file: ValidatorFunctionWrapHandler) -> Path:
    folder = beside_the_file(given)
    return folder_or_shipped(given, folder)


class CounterSettings(RuntimeSettings):
    model: Annotated[SettingsPath, WrapValidator(_model_folder)] | None = None

    def load(self) -> "BarCounter":
        from steel_inventory.perception.bars.counter import BarCounter

        return BarCounter.load(self.model, runtime=self)
