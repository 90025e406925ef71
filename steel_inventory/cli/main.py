"""The entry point. A command's module, with its libraries, loads only when that command runs."""

import gc
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from steel_inventory.domain.errors import DeviceError, InputError

# Each is the function or the group of that name in the module of that name.
COMMANDS = {
    "count": "Count the bar ends in photos.",
    "pieces": "Count the pieces in sweep folders.",
    "quality": "Say whether photos would pass the quality gate, and why.",
    "labels": "Read the barcodes and QR codes in photos.",
    "labelling": "Print location labels, and say which tags are serial numbers.",
    "classify": "Identify the item in colour and depth pairs.",
    "replay": "Inspect the frames of a ROS 2 bag.",
    "stock": "Keep the books, settle doubts and take stock.",
    "serve": "Open the page for counting, reviews and stock-takes.",
    "users": "Manage the page's accounts.",
    "tokens": "Manage the tokens with which programs use the API.",
    "ledger": "Back up, restore and forward a ledger.",
    "rigs": "Show each rig's health, last contact and models.",
    "models": "Try models, release them to the rigs, and take them back.",
    "doctor": "Check a rig's file, models, cameras and light. Stop its nodes first.",
    "calibrate": "Find the cameras' mounts from a sweep over a printed board.",
    "teach": "Add an item from one sweep, or from a few captures.",
    "references": "List, see and take back what was taught.",
    "evaluate": "Score a model on labelled data.",
    "train": "Train a model.",
    "synth": "Render colour and depth training pairs with Blender.",
}
_BAD_USAGE, _INTERRUPTED = 2, 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    app = App(
        name="steel-inventory",
        help="Take stock by camera.",
        default_parameter=Parameter(negative=()),
        help_format="plaintext",
        result_action="return_int_as_exit_code_else_zero",
        exit_on_error=False,
        print_error=False,
        suppress_keyboard_interrupt=False,
    )
    for order, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"steel_inventory.cli.{name}:{name}", name=name, help=summary, sort_key=order)
    arguments = sys.argv[1:] if argv is None else list(argv)
    try:
        if arguments[:1] == ["stock"] and set(arguments[1:]) <= set(app.help_flags):
            for name in app["stock"]:
                app["stock"][name]  # its help shows the summaries of loaded commands only
        status: int = app(arguments)
    except CycloptsError as error:
        error.verbose = False
        print(f"error: {error}", file=sys.stderr)
        return _BAD_USAGE
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, DeviceError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def run() -> int:
    """As a process of its own. Most of a short command's time goes into loading what is never garbage."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()  # or the interpreter searches it all once more as it ends
    return status


if __name__ == "__main__":
    sys.exit(run())
