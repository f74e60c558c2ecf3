"""What ocrd-tool.json says of the suite."""

import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def description() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name("ocrd-tool.json").read_bytes())


def version() -> str:
    return description()["version"]
