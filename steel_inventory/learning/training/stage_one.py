"""Stage I: train the candidates for one modality, rank them, and fine-tune the winner."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import log_softmax
from torch.nn import functional

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.learning.evaluation.classifier_scores import label_scores
from steel_inventory.learning.training.architectures import ItemNetwork
from steel_inventory.learning.training.fitting import DEVICE, Fit, fit, to_device
from steel_inventory.learning.training.pairs import Channel, Pair, fingerprint
from steel_inventory.perception.model_folder import sha256

_BATCH = 16
_RATE, _FINE_TUNING_RATE = 1e-3, 3e-4


class Candidate(NamedTuple):
    architecture: str
    channel: Channel


class Standing(NamedTuple):
    candidate: Candidate
    f1: float  # the mean over folds
    log_loss: float


@dataclass(frozen=True)
class Trainer:
    classes: tuple[str, ...]
    checkpoints: Path
    pretrained: bool
    seed: int

    def winner(
        self, candidates: Sequence[Candidate], folds: Sequence[tuple[list[Pair], list[Pair]]], epochs: int
    ) -> tuple[ItemNetwork, list[Standing]]:
        """Each fold is pairs to train on and pairs to rank on. The network is the best candidate's first."""
        standings = []
        for candidate in candidates:
            scores = [
                self._score(self._on_fold(candidate, index, training, epochs), candidate.channel, ranking)
                for index, (training, ranking) in enumerate(folds)
            ]
            standings.append(Standing(candidate, *np.mean(scores, axis=0).round(4).tolist()))
        standings.sort(key=lambda standing: (-standing.f1, standing.log_loss))
        return self._on_fold(standings[0].candidate, 0, folds[0][0], epochs), standings

    def fine_tune(self, network: ItemNetwork, candidate: Candidate, pairs: list[Pair], epochs: int) -> None:
        start = sha256(b"".join(p.detach().cpu().numpy().tobytes() for p in network.head.parameters()))[:8]
        self._fit(network, candidate, f"fine_tuned_{start}", pairs, epochs, _FINE_TUNING_RATE)

    def _on_fold(self, candidate: Candidate, fold: int, pairs: list[Pair], epochs: int) -> ItemNetwork:
        torch.manual_seed(self.seed)
        network = ItemNetwork(candidate.architecture, len(self.classes), self.pretrained)
        self._fit(network, candidate, f"fold_{fold}", pairs, epochs, _RATE)
        return network

    def _fit(
        self,
        network: ItemNetwork,
        candidate: Candidate,
        stage: str,
        pairs: list[Pair],
        epochs: int,
        rate: float,
    ) -> None:
        pairs = _showing(pairs, candidate.channel)
        sizes = Counter(pair.capture.item for pair in pairs)
        chances = np.array([1 / sizes[pair.capture.item] for pair in pairs]) / len(sizes)

        def batch_loss(rng: np.random.Generator) -> torch.Tensor:
            batch = [pairs[index] for index in rng.choice(len(pairs), _BATCH, p=chances)]
            logits = network(
                to_device(np.stack([pair.varied_input(rng, candidate.channel) for pair in batch]))
            )
            truth = torch.tensor([self.classes.index(pair.capture.item) for pair in batch], device=DEVICE)
            return functional.cross_entropy(logits, truth, label_smoothing=0.03)

        trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
        steps = math.ceil(epochs * len(pairs) / _BATCH)
        recipe = f"{self.classes} {self.pretrained} {self.seed} {steps} {fingerprint(pairs)}"
        checkpoint = self.checkpoints / f"{candidate.channel}_{candidate.architecture}_{stage}.pt"
        optimiser = torch.optim.AdamW(trainable, rate, weight_decay=0.02, fused=True)
        fit(network, optimiser, batch_loss, Fit(checkpoint, recipe, steps, self.seed))

    def _score(self, network: ItemNetwork, channel: Channel, pairs: list[Pair]) -> tuple[float, float]:
        pairs = _showing(pairs, channel)
        logs = log_softmax(logits_of(network, channel, pairs), axis=1)
        truths = [pair.capture.item for pair in pairs]
        answers = [self.classes[index] for index in logs.argmax(axis=1)]
        log_loss = -logs[np.arange(len(pairs)), [self.classes.index(truth) for truth in truths]].mean()
        return label_scores(list(zip(truths, answers, strict=True)))["f1"], float(log_loss)


def logits_of(network: ItemNetwork, channel: Channel, pairs: Sequence[Pair]) -> Array:
    batches = (pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH))
    with torch.no_grad():
        logits = [
            network(to_device(np.stack([pair.as_input(channel) for pair in batch]))) for batch in batches
        ]
    return torch.cat(logits).cpu().numpy()


def _showing(pairs: list[Pair], channel: Channel) -> list[Pair]:
    usable = [pair for pair in pairs if pair.shows(channel)]
    if not usable:
        raise InputError(
            "a part of the data has no usable depth; put NAME_depth.png beside each NAME_color.*"
        )
    return usable
