from functools import partial

import numpy as np
import pytest

from ocrd_eval.engines import session
from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
from ocrd_eval.engines.calamari.convert import build
from ocrd_eval.engines.session import Network


def probabilities(checkpoint, lines, quantize):
    network = Network(None, partial(build, checkpoint.description, checkpoint.weights), quantize=quantize)
    return np.vstack([network(checkpoint.description.preparation(image).image[None, None]) for image, _ in lines])


@pytest.mark.parametrize("name", ["1.0", "2.3", "htr+"])
@pytest.mark.parametrize("dead_filter", [False, True])
def test_bytes_read_as_floats_do(models, lines, name, dead_filter):
    checkpoint = read_checkpoint(next((models / name).glob("*.ckpt.json")))
    if dead_filter:
        checkpoint.weights[:2] = kernel, bias = [array.copy() for array in checkpoint.weights[:2]]
        kernel[..., 0], bias[0] = 0, 0.5
    floats, integers = (probabilities(checkpoint, lines, quantize) for quantize in (False, True))
    assert 0 < np.abs(floats - integers).mean() < 0.002


def test_the_remedy_for_overflow_changes_no_sum(models, lines, monkeypatch):
    checkpoint = read_checkpoint(models / "2.3" / "best.ckpt.json")
    as_probed = probabilities(checkpoint, lines, True)
    monkeypatch.setattr(session, "_bytes_overflow", lambda: True)
    np.testing.assert_allclose(probabilities(checkpoint, lines, True), as_probed, atol=1e-4)
