"""The one training loop: for a model from scratch, for fine-tuning and for adapting to a book."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocrd_eval.training.augmentation import augmented, stretch
from ocrd_eval.training.muon import Muon
from ocrd_eval.training.network import LineNetwork

POOL = 32  # batches are drawn so many at a time, and sorted so that lines of like width meet
WIDTH_STEP = 32  # batches come in few widths, since each new shape costs the CPU kernels a set-up
PAD = 8  # empty columns on each side of a line, at least
CLIP = 2.0  # of the gradient's norm, against wrongly transcribed lines
IMPOSSIBLE = -1e4
BETAS = 0.9, 0.98
OUTPUT_SIZE = 0.2  # more than its weights have, as the output layer must learn new characters from few examples


class LabelledLine(NamedTuple):
    image: np.ndarray  # bytes, bright ink on black, of any height; it is scaled to the network's
    text: str  # as the network is to write it; each code point is in its charset
    weight: float = 1.0  # how often it is drawn
    merged: tuple[str, ...] = ()  # "sſ": its transcriber wrote s for both, so either is right


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 0.002
    batch: int = 16  # lines of the mean width; a batch of short lines has more
    warm_up: int = 10  # steps
    steady: float = 0.3  # the share of the steps after which the rate falls, in a straight line to nothing
    weight_decay: float = 0.0
    augmentation: float = 1.0  # 0 for none
    seed: int = 0
    fine_tuning: bool = False  # then `rate` is a share of each kernel's size, since that differs widely among models

    def rate_at(self, step: int) -> float:
        return self.rate * min(1, (step + 1) / self.warm_up, (1 - step / self.steps) / (1 - self.steady))


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    torch.set_flush_denormal(True)  # the vanishing gradients of an LSTM would slow the CPU down


class Fitting:
    """Trains `network` in place as it is iterated over, which gives each step's loss per character."""

    def __init__(
        self, network: LineNetwork, lines: Sequence[LabelledLine], schedule: Schedule, frozen: Sequence[int] = ()
    ) -> None:
        self.network, self.lines, self.schedule, self.step = network, lines, schedule, 0
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.precision = _precision(self.device)
        network.to(self.device)
        self.labels = {character: label for label, character in enumerate(network.charset)}
        self.optimizers = self._for_fine_tuning() if schedule.fine_tuning else self._from_scratch()
        self.frozen = list(frozen)  # labels whose output weights are not to change

    def _from_scratch(self) -> list[torch.optim.Optimizer]:
        network = self.network
        kernels = [p for part in (network.features, network.sequence) for p in part.parameters() if p.ndim > 1]
        rest = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
        return [
            Muon(kernels, self.schedule.weight_decay, self.precision),
            torch.optim.AdamW(rest, betas=BETAS, weight_decay=0, fused=True),
        ]

    def _for_fine_tuning(self) -> list[torch.optim.Optimizer]:
        """Here Muon gains nothing for its time."""
        network = self.network
        inner = [p for part in (network.features, network.sequence) for p in part.parameters()]
        groups: list[dict] = [{"params": [p], "scale": p.detach().square().mean().sqrt().item()} for p in inner]
        output: dict = {"params": list(network.output.parameters()), "scale": OUTPUT_SIZE}
        return [torch.optim.AdamW([*groups, output], betas=BETAS, weight_decay=0, fused=True)]

    def __iter__(self) -> Iterator[float]:
        chance = Random(f"{self.schedule.seed} {self.step}")
        torch.manual_seed(chance.getrandbits(32))  # for dropout, so that a resumed run makes the same model
        batches = self._batches(chance)
        while self.step < self.schedule.steps:
            loss = self._loss(*next(batches))
            self.network.zero_grad()
            loss.backward()
            for parameter in self.network.output.parameters():
                parameter.grad[self.frozen] = 0  # type: ignore[index]
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), CLIP)
            for optimizer in self.optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = self.schedule.rate_at(self.step) * group.get("scale", 1)
                optimizer.step()
            self.step += 1
            yield loss.item()

    def save(self, path: Path) -> None:
        """All that `resume` needs. The file is replaced in one move."""
        optimizers = [optimizer.state_dict()["state"] for optimizer in self.optimizers]
        draft = path.with_name(path.name + ".part")
        torch.save({"step": self.step, "network": self.network.state_dict(), "optimizers": optimizers}, draft)
        draft.replace(path)

    def resume(self, path: Path) -> None:
        """The network must have the same layers and charset. Lines and schedule may differ."""
        saved = torch.load(path, self.device, weights_only=True)
        self.step = saved["step"]
        self.network.load_state_dict(saved["network"])
        for optimizer, state in zip(self.optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})

    def _loss(self, images: Tensor, lines: Sequence[LabelledLine]) -> Tensor:
        self.network.train()
        with torch.autocast(self.device.type, self.precision, enabled=self.precision != torch.float32):
            logits = self.network(images.to(self.device))
        logits = self._merged(logits.float(), lines)
        targets = torch.tensor([self.labels[character] for line in lines for character in line.text], dtype=torch.long)
        lengths = torch.tensor([len(logits)] * len(lines)), torch.tensor([len(line.text) for line in lines])
        loss = functional.ctc_loss(logits.log_softmax(2), targets, *lengths, reduction="sum", zero_infinity=True)
        return loss / max(len(lines), len(targets))

    def _merged(self, logits: Tensor, lines: Sequence[LabelledLine]) -> Tensor:
        """Where a transcriber wrote one character for two, that one gets the probability of both."""
        pairs = [(row, *map(self.labels.get, pair)) for row, line in enumerate(lines) for pair in line.merged]
        if pairs := [pair for pair in pairs if None not in pair]:
            rows, written, meant = torch.tensor(pairs).T
            logits[:, rows, written] = torch.logaddexp(logits[:, rows, written], logits[:, rows, meant])
            logits[:, rows, meant] = IMPOSSIBLE
        return logits

    def _batches(self, chance: Random) -> Iterator[tuple[Tensor, list[LabelledLine]]]:
        height, strength = self.network.height, self.schedule.augmentation
        weights = list(accumulate(line.weight for line in self.lines))
        while True:
            drawn = chance.choices(self.lines, cum_weights=weights, k=POOL * self.schedule.batch)
            widths = [line.image.shape[1] * height / len(line.image) * stretch(strength, chance) for line in drawn]
            sized = sorted(
                zip((max(1, round(width)) for width in widths), drawn, strict=True), key=lambda pair: pair[0]
            )
            batches = list(_of_equal_area(sized, sum(width + 2 * PAD for width in widths) / POOL))
            chance.shuffle(batches)
            for batch in batches:
                columns = -(-(batch[-1][0] + 2 * PAD) // WIDTH_STEP) * WIDTH_STEP
                images = np.zeros((len(batch), height, columns, 1), np.float32)
                for image, (width, line) in zip(images, batch, strict=True):
                    left = chance.randint(PAD // 2, min(2 * PAD, columns - width))
                    other = chance.choice(drawn).image
                    image[:, left : left + width, 0] = augmented(line.image, other, (height, width), strength, chance)
                yield torch.from_numpy(images).permute(0, 3, 1, 2), [line for _, line in batch]


def _of_equal_area(sized: list[tuple[int, LabelledLine]], columns: float) -> Iterator[list[tuple[int, LabelledLine]]]:
    """From lines in the order of their widths. The widest come first, so that what is left over is short."""
    while sized:
        count = max(1, round(columns / (sized[-1][0] + 2 * PAD)))
        count = len(sized) if len(sized) < 1.5 * count else count
        sized, batch = sized[:-count], sized[-count:]
        yield batch


def _precision(device: torch.device) -> torch.dtype:
    """bfloat16 is three times as fast where the processor has it, and far slower elsewhere."""
    is_native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32
