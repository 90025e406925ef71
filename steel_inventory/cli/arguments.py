"""Arguments that several subcommands take."""

import argparse
import importlib
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Run: TypeAlias = Callable[[argparse.Namespace], int | None]  # gives the exit status


def add_command(commands: Commands, name: str, summary: str, run: Run) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def lazily(module: str, function: str) -> Run:
    """A command's libraries load only when it runs, so that `--help` and the other commands start quickly."""
    return lambda args: getattr(importlib.import_module(f"steel_inventory.cli.{module}"), function)(args)


def add_ledger(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ledger",
        default=os.environ.get("STEEL_INVENTORY_LEDGER"),
        metavar="PATH_OR_URL",
        help="default: $STEEL_INVENTORY_LEDGER, or ledger.db in your data folder",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=model_folder, metavar="DIR", help="a model folder, or a shipped one's name"
    )


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="save marked pictures here")


def add_rig(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rig", type=Path, metavar="FILE", help="take limits, weights and models from a rig file"
    )


def model_folder(text: str) -> Path:
    from steel_inventory.perception.model_folder import folder_or_shipped

    return folder_or_shipped(Path(text))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def positive_number(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(text)


def names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))
