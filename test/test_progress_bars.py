import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_progress_bars_go_only_to_a_terminal():
    """That is what tqdm's `disable=None` means. Its default writes to logs and pipes too."""
    bars = {
        f"{path.relative_to(ROOT)}:{node.lineno}": ast.unparse(node)
        for folder in ("steel_inventory", "benchmarks")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("tqdm", "tqdm.tqdm", "trange")
    }
    assert bars
    assert [place for place, call in bars.items() if "disable=None" not in call] == []
