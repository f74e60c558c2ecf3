"""A checkpoint as the ONNX file that ships."""

from __future__ import annotations

from pathlib import Path

import torch
from network import LayoutNetwork
from torch import Tensor

OUTPUTS = ["marks", "measures", "kinds", "areas"]


class Chances(LayoutNetwork):
    """Takes bytes, and gives chances instead of logits."""

    def forward(self, gray: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        marks, measures, kinds, areas = super().forward(gray.float())
        kinds = torch.cat([kinds[:, :-1].softmax(1), kinds[:, -1:].sigmoid()], 1)
        return marks.sigmoid(), measures, kinds, areas.softmax(1)


def export(checkpoint: Path, target: Path) -> None:
    network = Chances().eval()
    network.load_state_dict(torch.load(checkpoint)["network"])
    sides = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in ("input", *OUTPUTS)}
    example = (torch.zeros(1, 1, 64, 64, dtype=torch.uint8),)
    torch.onnx.export(
        network,
        example,
        target,
        input_names=["input"],
        output_names=OUTPUTS,
        dynamic_axes=sides,
        opset_version=17,
        dynamo=False,
    )
