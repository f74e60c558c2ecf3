"""The layout network, a small U-Net, and its loss."""

from __future__ import annotations

import torch
from sheets import AREAS, KINDS, OVERTURNED
from torch import Tensor, nn
from torch.nn import functional

USUAL_MEASURES = (2.3, 2.0, 1.4)  # logarithms of up, down and base
AREA_WEIGHTS = (1, 1.5, 1.5, 2, 5, 1.5)
KIND_WEIGHTS = (1, 2, 4, 12, 2, 3, 4, 10, 10, 2)  # short lines have few pixels


def layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, dilation * (size - 1) // 2, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class LayoutNetwork(nn.Module):
    """Takes gray from 0 to 255, with sides that are multiples of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.quarter = nn.Sequential(layer(16, 48), layer(48, 32))
        self.eighth = nn.Sequential(layer(32, 64, 4, 2), layer(64, 64))
        self.sixteenth = layer(64, 96, 4, 2)
        self.context = nn.ModuleList(layer(96, 96, dilation=dilation) for dilation in (1, 2, 4, 8))
        self.to_eighth, self.up_eighth = nn.Conv2d(96, 64, 1), layer(64, 64)
        self.to_quarter, self.up_quarter = nn.Conv2d(64, 32, 1), layer(32, 32)
        self.fine = nn.Conv2d(32, 4 * 4 + 3, 1)
        self.coarse = nn.Conv2d(64, len(KINDS) + 1 + len(AREAS), 1)
        self.fine.bias.data = torch.tensor([-2.0] * 4 + [-4.0] * 12 + list(USUAL_MEASURES))

    def forward(self, gray: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits of core, end, and rules across and down; logarithms of the measures; logits of the kinds and of
        standing overturned; logits of the areas."""
        patches = functional.pixel_unshuffle((190 - gray) / 64, 4)
        quarter = self.quarter(patches.contiguous(memory_format=torch.channels_last))
        eighth = self.eighth(quarter)
        deep = self.sixteenth(eighth)
        for block in self.context:
            deep = deep + block(deep)
        eighth = self.up_eighth(eighth + functional.interpolate(self.to_eighth(deep), scale_factor=2.0))
        fine = self.fine(self.up_quarter(quarter + functional.interpolate(self.to_quarter(eighth), scale_factor=2.0)))
        coarse = self.coarse(eighth)
        return (
            functional.pixel_shuffle(fine[:, :16], 2),
            fine[:, 16:],
            coarse[:, : -len(AREAS)],
            coarse[:, -len(AREAS) :],
        )


def losses(outputs: tuple[Tensor, ...], targets: list[Tensor]) -> Tensor:
    marks, measures, kinds, areas = (output.float() for output in outputs)
    true_marks, known, true_measures, allowed, true_areas = targets
    true_marks = true_marks.float()
    # Around a line's end is where lines are merged or split, so it counts more.
    weights = known * (1 + 3 * true_marks[:, 1:2])
    drawn = functional.binary_cross_entropy_with_logits(marks, true_marks, weights, reduction="none").mean((0, 2, 3))
    on_line = true_measures[:, :1] > 0
    measured = (functional.smooth_l1_loss(measures, true_measures, reduction="none", beta=0.1) * on_line).mean()
    on_line = allowed > 0
    permitted = (allowed[on_line][:, None] >> torch.arange(len(KINDS))) & 1 > 0
    logits, overturned = kinds.permute(0, 2, 3, 1)[on_line].split(len(KINDS), dim=1)
    turned = functional.binary_cross_entropy_with_logits(
        overturned[:, 0], (allowed[on_line] >= OVERTURNED).float(), reduction="sum"
    )
    wrong = logits.logsumexp(1) - logits.masked_fill(~permitted, -1e4).logsumexp(1)
    rarity = torch.tensor(KIND_WEIGHTS).expand_as(permitted).masked_fill(~permitted, 99).amin(1)
    zoned = functional.cross_entropy(
        areas, true_areas.long(), torch.tensor(AREA_WEIGHTS), ignore_index=255, reduction="none"
    )
    return torch.stack(
        [
            drawn[0],
            3 * drawn[1],
            1.5 * drawn[2:].sum(),
            measured,
            0.2 * (wrong * rarity).sum() / allowed.numel(),
            0.2 * zoned.mean(),
            0.3 * turned / allowed.numel(),
        ]
    )
