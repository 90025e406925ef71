"""The entry point."""

import argparse
import os
import sys
from collections.abc import Sequence

from steel_inventory.cli import (
    classify,
    count,
    doctor,
    evaluate,
    ledger,
    quality,
    replay,
    serve,
    stock,
    synth,
    teach,
    train,
    users,
)
from steel_inventory.domain.errors import DeviceError, InputError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="steel-inventory", description="Take stock by camera.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (
        count,
        quality,
        classify,
        replay,
        stock,
        serve,
        users,
        ledger,
        doctor,
        teach,
        evaluate,
        train,
        synth,
    ):
        command.add_parser(commands)
    args = parser.parse_args(argv)
    try:
        return args.run(args) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, DeviceError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


if __name__ == "__main__":
    sys.exit(main())
