"""Records that people can edit, checked so that a wrong or misspelt key is named."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from steel_inventory.domain.errors import InputError

ModelType = TypeVar("ModelType", bound=BaseModel)


class StrictModel(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, protected_namespaces=(), defer_build=True
    )


def validated(model_type: type[ModelType], values: Any, source: object) -> ModelType:
    try:
        return model_type.model_validate(
            values, context=source.absolute().parent if isinstance(source, Path) else None
        )
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            message = "unknown setting" if fault["type"] == "extra_forbidden" else fault["msg"]
            key = ".".join(str(part) for part in fault["loc"])
            faults.append(f"{key + ': ' if key else ''}{message.removeprefix('Value error, ')}")
        raise InputError(f"{source}: {'; '.join(faults)}") from error


def _from_the_file(path: Path, info: ValidationInfo) -> Path:
    folder = info.context if isinstance(info.context, Path) else Path.cwd()
    return folder / path.expanduser()


# A path in a settings file is relative to that file; anywhere else, to the working folder.
SettingsPath = Annotated[Path, AfterValidator(_from_the_file)]
