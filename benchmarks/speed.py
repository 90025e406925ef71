"""The table of docs/figures.md: each speed beside its yardstick or the released commit, and its target.

scripts/run python benchmarks/speed.py [SUBJECT…]

It takes about six minutes on a computer that does nothing else, and exits with 1 if a target is missed.
"""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import cv2
from speed_table.bench import Bench, Missing

_USUAL, _ON_REQUEST = ["counter", "rig", "gate", "gateway", "start", "ledger"], ["replay"]
_MET = {True: "Yes", False: "**No**", None: ""}


def print_rows(subject: str) -> bool:
    """Whether all of them were measured, and met their targets."""
    is_good = True
    with tempfile.TemporaryDirectory() as folder:
        try:
            for row in import_module(f"speed_table.{subject}").rows(Bench(Path(folder))):
                is_met = None if row.is_met is None else bool(row.is_met)
                print(f"| {row.work} | {row.measured} | {row.target} | {_MET[is_met]} |", flush=True)
                is_good &= is_met is not False
        except Missing as lack:
            print(f"| The rest of `{subject}` | Not measured: {lack} | | |", flush=True)
            return False
    return is_good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    choices = f"of {', '.join(_USUAL)}, which are the default, and {', '.join(_ON_REQUEST)}"
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=choices)
    subjects = parser.parse_args().subjects or _USUAL
    if unknown := set(subjects) - {*_USUAL, *_ON_REQUEST}:
        parser.error(f"{', '.join(unknown)}: choose {choices}")
    cv2.setNumThreads(1)
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    outcomes = [print_rows(subject) for subject in subjects]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
