"""A rig file's YAML, however it was saved or pasted, as plain values for the settings to check."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import Reader, ReaderError

from steel_inventory.domain.errors import InputError

KEYWORD_SETTINGS = {"kind", "looks", "type", "preset", "forward", "shape"}
_MAX_BYTES = 1_000_000
_CODE_FENCE = re.compile(r"^```\w*[ \t]*\r?$", re.MULTILINE)
_ODD_SPACES = re.compile("[\u00a0\u2007\u202f\u3000]")
_CURLY_QUOTES = re.compile("^[\u201c\u201e\u2018](.*)[\u201d\u201c\u2019]$")
_MERGE_KEY = "<<"


def _usable_as_folder(name: str) -> str:
    if not re.fullmatch(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,59}", name) or name != name.strip():
        raise ValueError(
            f"'{name}' also names a folder: use 1 to 60 characters, with no slash, no dot first "
            "and no space at an end"
        )
    return name


RigName = Annotated[str, AfterValidator(_usable_as_folder)]


def read_values(path: Path) -> Any:
    """Every value stays text until its setting gives it a type, so that a serial number keeps its zeros."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path}: over {_MAX_BYTES // 1_000_000} MB, so it is no rig file")
        data = path.read_bytes()
        text = data.decode(str(Reader(data).encoding))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ReaderError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: this is not UTF-8 text; save it again with that encoding") from error
    # What comes along when a file is copied from a web page or a chat.
    text = _CODE_FENCE.sub("", _ODD_SPACES.sub(" ", text.lstrip("\ufeff")))
    try:
        values = YAML(typ="base").load(text)
        if not values:
            raise InputError(f"{path}: the file is empty")
        return _tidied(values, "")
    except YAMLError as error:
        raise InputError(f"{path}: {_explained(error, text)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def _tidied(value: Any, setting: str) -> Any:
    if isinstance(value, dict):
        shared = value.get(_MERGE_KEY)
        if isinstance(shared, dict):
            value = shared | {key: own for key, own in value.items() if key != _MERGE_KEY}
        return {key: _tidied(inner, f"{setting}.{key}".lstrip(".")) for key, inner in value.items()}
    if isinstance(value, list):
        return [_tidied(inner, f"{setting}.{index}") for index, inner in enumerate(value)]
    text = _CURLY_QUOTES.sub(r"\1", str(value))
    if text.lower() in ("", "null"):
        if setting.endswith("_topic"):
            return ""
        raise ValueError(f"{setting} has no value; fill it in, or delete its line for the default")
    key = setting.rpartition(".")[2]
    if key in KEYWORD_SETTINGS:
        return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
    # Not a path: a file's name must keep the form that it has on disk.
    return unicodedata.normalize("NFC", text) if key == "name" else text


def _explained(error: YAMLError, text: str) -> str:
    if not isinstance(error, MarkedYAMLError) or error.problem_mark is None:
        return " ".join(str(error).split())
    number = error.problem_mark.line + 1
    line = "".join(text.splitlines()[number - 1 : number])
    if "\t" in line:
        return f"line {number} has a tab; YAML takes only spaces"
    context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"line {number}: {error.problem}{context}"
