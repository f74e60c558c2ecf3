"""A network of Calamari's layers in PyTorch, and its weights to and from the order of a checkpoint."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import ceil, prod
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ocrd_eval.engines.calamari.description import Layer
from ocrd_eval.engines.calamari.features import LEAK

RARE = -8.0  # the first bias of a character that is added, which keeps it from being read before it is learned


class LineNetwork(nn.Module):
    """From [line, 1, row, column], ink 1 on paper 0, to logits [frame, line, label]. Label 0 is the blank.

    `batch_norm` speeds up training from scratch. Checkpoints have none: it is folded into the convolutions.
    """

    def __init__(self, layers: Sequence[Layer], height: int, charset: Sequence[str], batch_norm: bool = False) -> None:
        super().__init__()
        self.layers, self.height, self.charset = list(layers), height, list(charset)
        self.stride = prod(layer.strides[1] for layer in layers)  # columns to a frame
        self.features, self.sequence = nn.Sequential(), nn.Sequential()
        depth = 1
        for layer in layers:
            height = ceil(height / layer.strides[0])
            if layer.kind == "Conv2D":
                self.features.append(_Convolution(layer, depth, batch_norm))
                depth = layer.settings["filters"]
            elif layer.kind == "MaxPool2D":
                self.features.append(_Pool(layer))
            elif layer.kind == "BiLSTM":
                self.sequence.append(recurrent := _BiLstm(layer, height * depth))
                height, depth = 1, recurrent.outputs
            else:
                (self.sequence or self.features).append(nn.Dropout(layer.settings["rate"]))
        self.output = nn.Linear(height * depth, len(charset))
        self.features.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, lines: Tensor) -> Tensor:
        return self.output(self.sequence(self.features(lines).permute(3, 0, 2, 1).flatten(2)))

    def weights(self) -> list[np.ndarray]:
        """As Keras lays them out, layer by layer, with the blank last."""
        tensors = [tensor for part in self._weighted() for tensor in part.weights()]
        tensors += [self.output.weight.roll(-1, 0).T, self.output.bias.roll(-1, 0)]
        return [np.ascontiguousarray(tensor.detach().cpu().numpy()) for tensor in tensors]

    @torch.no_grad()
    def load(self, weights: Iterable[np.ndarray]) -> None:
        """The reverse of `weights`, for a network without batch norm."""
        supply = (torch.tensor(array, dtype=torch.float32) for array in weights)
        for part in self._weighted():
            part.load(supply)
        self.output.weight.copy_(next(supply).T.roll(1, 0))
        self.output.bias.copy_(next(supply).roll(1, 0))

    def start_charset(self, characters: Iterable[str]) -> None:
        """For a network that has not learned anything yet."""
        self.charset = ["", *sorted(characters)]
        self.output = nn.Linear(self.output.in_features, len(self.charset))

    @torch.no_grad()
    def add_characters(self, characters: Iterable[str]) -> None:
        """Those that it lacks go to the end of the charset. What it reads stays the same."""
        known, old = len(self.charset), self.output
        self.charset += sorted(set(characters) - set(self.charset))
        self.output = nn.Linear(old.in_features, len(self.charset), device=old.weight.device)
        self.output.weight[:known], self.output.bias[:known] = old.weight, old.bias
        self.output.weight[known:] += old.weight[1:].mean(0)
        self.output.bias[known:] = old.bias[1:].mean() + RARE

    @torch.no_grad()
    def liken(self, character: str, others: Mapping[str, float], lead: float) -> None:
        """Give a new character the output weights of a blend of old ones, and a bias that is higher by `lead`."""
        label, labels = self.charset.index(character), [self.charset.index(other) for other in others]
        shares = torch.tensor(list(others.values()), device=self.output.bias.device) / sum(others.values())
        self.output.weight[label] = shares @ self.output.weight[labels]
        self.output.bias[label] = shares @ self.output.bias[labels] + lead

    def _weighted(self) -> list[_Convolution | _BiLstm]:
        return [part for part in (*self.features, *self.sequence) if isinstance(part, _Convolution | _BiLstm)]


class _Convolution(nn.Module):
    def __init__(self, layer: Layer, inputs: int, batch_norm: bool) -> None:
        super().__init__()
        filters, self.size, self.strides = layer.settings["filters"], layer.pair("kernel_size"), layer.strides
        self.convolution = nn.Conv2d(inputs, filters, (self.size[0], self.size[1]), bias=not batch_norm)
        self.norm = nn.BatchNorm2d(filters) if batch_norm else None
        self.leak = LEAK if layer.settings["activation"] == "leaky_relu" else 0
        if not batch_norm:
            nn.init.kaiming_normal_(self.convolution.weight)

    def forward(self, values: Tensor) -> Tensor:
        left, right, top, bottom = _same_padding(values, self.size, self.strides)
        if (left, top) != (right, bottom):
            values = functional.pad(values, (0, right - left, 0, bottom - top))
        values = functional.conv2d(values, self.convolution.weight, self.convolution.bias, self.strides, (top, left))
        if self.norm:
            values = self.norm(values)
        return functional.leaky_relu_(values, self.leak) if self.leak else values.relu_()

    def weights(self) -> list[Tensor]:
        folded = self.convolution
        if self.norm:
            parts: list[Any] = [self.norm.running_mean, self.norm.running_var, self.norm.eps, *self.norm.parameters()]
            kernel, bias = nn.utils.fuse_conv_bn_weights(folded.weight, None, *parts)
        else:
            kernel, bias = folded.parameters()
        return [kernel.permute(3, 2, 1, 0), bias]

    def load(self, supply: Iterator[Tensor]) -> None:
        kernel, bias = self.convolution.parameters()
        kernel.copy_(next(supply).permute(3, 2, 1, 0))
        bias.copy_(next(supply))


class _Pool(nn.Module):
    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self.size, self.strides = layer.pair("pool_size"), layer.strides

    def forward(self, values: Tensor) -> Tensor:
        if any(padding := _same_padding(values, self.size, self.strides)):
            values = functional.pad(values, padding, value=-torch.inf)
        return functional.max_pool2d(values, self.size, self.strides)


class _BiLstm(nn.Module):
    def __init__(self, layer: Layer, inputs: int) -> None:
        super().__init__()
        units, self.sums = layer.settings["hidden_nodes"], layer.settings["merge_mode"] == "sum"
        self.outputs = units if self.sums else 2 * units
        self.lstm = nn.LSTM(inputs, units, bidirectional=True)

    def forward(self, frames: Tensor) -> Tensor:
        frames = self.lstm(frames)[0]
        return frames.unflatten(2, (2, -1)).sum(2) if self.sums else frames

    def weights(self) -> list[Tensor]:
        return [
            tensor
            for kernel, recurrent, bias, second_bias in self._directions()
            for tensor in (kernel.T, recurrent.T, bias + second_bias)
        ]

    def load(self, supply: Iterator[Tensor]) -> None:
        for *parameters, second_bias in self._directions():
            for parameter, tensor in zip(parameters, islice(supply, 3), strict=True):
                parameter.copy_(tensor.t())
            second_bias.zero_()

    def _directions(self) -> list[list[nn.Parameter]]:
        parameters = list(self.lstm.parameters())
        return [parameters[:4], parameters[4:]]


def _same_padding(values: Tensor, size: Sequence[int], strides: Sequence[int]) -> tuple[int, int, int, int]:
    """Left, right, top and bottom, as Keras pads for "same"."""
    rows, columns = (
        max(0, (ceil(length / stride) - 1) * stride + side - length)
        for length, side, stride in zip(values.shape[2:], size, strides, strict=True)
    )
    return columns // 2, columns - columns // 2, rows // 2, rows - rows // 2
