"""The optimizer. Its steps are orthogonalized (Muon), so that a network learns more from each line than with Adam."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # Keller Jordan's quintic, which drives singular values towards 1
ROUNDS = 5
ADAM_SIZE = 0.2  # the usual size of Adam's steps, so that both take the same rate


class Muon(torch.optim.Optimizer):
    """For kernels of any shape; PyTorch's own takes only matrices, and only in bfloat16."""

    def __init__(self, kernels: Iterable[Tensor], weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                state = self.state[kernel]
                if not state:
                    state["momentum"] = torch.zeros_like(kernel)
                direction = kernel.grad.lerp(state["momentum"].lerp_(kernel.grad, 1 - MOMENTUM), MOMENTUM)
                matrix = _orthogonalized(direction.flatten(1).to(self.precision))
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.add_(matrix.reshape(kernel.shape), alpha=-group["lr"] * ADAM_SIZE * max(matrix.shape) ** 0.5)


def _orthogonalized(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalized(matrix.T.contiguous()).T
    first, third, fifth = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix
