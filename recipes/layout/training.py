"""Training for a number of steps, resumable from its checkpoint."""

from __future__ import annotations

import random
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from crops import crop
from network import LayoutNetwork, losses
from sheets import Sheet

BATCH = 6
RATE = 0.004
SHARES = {
    "composed": 0.45,
    "books": 0.24,
    "tboenig+German-Brazilian-Newspapers-Dataset_2": 0.04,
}  # the rest share alike


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are orthogonalized. PyTorch's own takes no convolutions."""

    def __init__(self, parameters: list[torch.nn.Parameter]) -> None:
        super().__init__(parameters, {"lr": RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.08)
            update = weight.grad.lerp(momentum, 0.92).flatten(1).bfloat16()
            update /= update.norm() + 1e-9
            for _ in range(5):  # Newton-Schulz, with the coefficients of Jordan et al. (2024)
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            weight.mul_(1 - 0.05 * group["lr"])
            weight.sub_(update.view(weight.shape), alpha=group["lr"] * 0.2 * update.shape[1] ** 0.5)


def train(sheets: list[Sheet], checkpoint: Path, steps: int, start: Path | None = None, rate: float = 1) -> None:
    torch.manual_seed(0)
    network = LayoutNetwork().to(memory_format=torch.channels_last)
    inner = [weight for weight in network.parameters() if weight.ndim == 4 and weight.shape[2] > 1]
    others = [weight for weight in network.parameters() if not any(weight is known for known in inner)]
    optimizers = [Muon(inner), torch.optim.AdamW(others, RATE, (0.9, 0.98), weight_decay=0)]
    done = 0
    if resumed := checkpoint if checkpoint.exists() else start:
        state = torch.load(resumed)
        network.load_state_dict(state["network"])
        for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        done = state["step"] if resumed == checkpoint else 0
    random.seed(steps + done)
    np.random.seed(steps + done)
    sources = [sheet.source if sheet.source in SHARES else "" for sheet in sheets]
    counts = Counter(sources)
    odds = np.cumsum([SHARES.get(source, 1 - sum(SHARES.values())) / counts[source] for source in sources]).tolist()
    recent = []
    for step in range(done + 1, steps + 1):
        crops = [crop(sheet) for sheet in random.choices(sheets, cum_weights=odds, k=BATCH)]
        gray, *targets = (torch.from_numpy(np.stack(part)) for part in zip(*crops, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(gray)
        parts = losses(outputs, targets)
        network.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = RATE * rate * min(step / 60, 1, 0.01 + (1 - step / steps) / 0.65)
            optimizer.step()
        recent.append(parts.detach().numpy())
        if step % 100 == 0 or step in (20, steps):
            print(step, f"{time.process_time():.0f} s", np.mean(recent, axis=0).round(4), flush=True)
            recent.clear()
            state = {"network": network.state_dict(), "optimizers": [o.state_dict() for o in optimizers], "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
