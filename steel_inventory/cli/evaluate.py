"""`evaluate`: score a model on labelled data."""

from cyclopts import App

evaluate = App(name="evaluate")
evaluate.command(
    "steel_inventory.cli.counter_learning:evaluate", name="counter", help="Score the bar counter."
)
evaluate.command(
    "steel_inventory.cli.classifier_learning:evaluate",
    name="classifier",
    help="Score the classifier, and approve the items that real captures confirm.",
)
evaluate.command(
    "steel_inventory.cli.pieces_learning:evaluate", name="pieces", help="Score the counter of pieces."
)
