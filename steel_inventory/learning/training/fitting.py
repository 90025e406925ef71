"""The optimisation loop for every network: schedule, checkpoints and resuming."""

import io
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_whole

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_CHECKPOINT_EVERY_SEC = 60.0


@dataclass(frozen=True)
class Fit:
    checkpoint: Path
    recipe: str  # identifies data and settings: a checkpoint of another recipe is not resumed
    steps: int
    seed: int
    part_of_decay: tuple[float, float] = (0.0, 1.0)  # where training has several rounds


def to_device(images: Array) -> Tensor:
    return torch.from_numpy(images).to(DEVICE).contiguous(memory_format=torch.channels_last)


def fit(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    batch_loss: Callable[[np.random.Generator], Tensor],
    job: Fit,
) -> None:
    """Train with warm-up and cosine decay. Batches are seeded by step, so a resumed run ends the same."""
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    done = _resume(network, optimiser, job)
    if done == job.steps:
        network.eval()
        return
    network.train()
    saved_at, running_loss = time.monotonic(), math.nan
    steps = range(done, job.steps)
    with tqdm(steps, job.checkpoint.stem, job.steps, initial=done, mininterval=2, disable=None) as progress:
        for step in progress:
            warm_up = min(1.0, (step + 1) / (0.03 * job.steps))
            start, end = job.part_of_decay
            decay = (1 + math.cos(math.pi * (start + (end - start) * step / job.steps))) / 2
            for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
                group["lr"] = peak * warm_up * decay
            rng = np.random.default_rng([job.seed, step])
            torch.manual_seed(int(rng.integers(2**31)))
            loss = batch_loss(rng)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            running_loss = loss.item() if step == done else 0.98 * running_loss + 0.02 * loss.item()
            progress.set_postfix(loss=f"{running_loss:.4f}", refresh=False)
            if time.monotonic() - saved_at > _CHECKPOINT_EVERY_SEC or step + 1 == job.steps:
                _save(network, optimiser, job, step + 1)
                saved_at = time.monotonic()
    network.eval()


def _save(network: nn.Module, optimiser: torch.optim.Optimizer, job: Fit, done: int) -> None:
    job.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    state, buffer = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}, io.BytesIO()
    torch.save({"recipe": job.recipe, "done": done, **state}, buffer)
    write_whole(job.checkpoint, buffer.getvalue())


def _resume(network: nn.Module, optimiser: torch.optim.Optimizer, job: Fit) -> int:
    if not job.checkpoint.exists():
        return 0
    saved = torch.load(job.checkpoint, map_location=DEVICE)
    if saved["recipe"] != job.recipe:
        raise InputError(
            f"{job.checkpoint} was trained on other data or settings; choose another --out, or delete it"
        )
    network.load_state_dict(saved["network"])
    optimiser.load_state_dict(saved["optimiser"])
    if saved["done"] < job.steps:
        print(f"{job.checkpoint.stem}: resuming at step {saved['done']} of {job.steps}", file=sys.stderr)
    return int(saved["done"])
