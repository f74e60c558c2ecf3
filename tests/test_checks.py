"""Each folder of checks/ is a fault that users met, as a script that ends with 0 if the product does right."""

from pathlib import Path

import pytest

CHECKS = sorted(Path(__file__).with_name("checks").glob("*/check.sh"))


@pytest.mark.parametrize("script", CHECKS, ids=lambda script: script.parent.name)
def test_what_users_bring(script, call):
    call("bash", script)
