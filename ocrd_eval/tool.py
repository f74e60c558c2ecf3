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


def described(executable: str) -> dict[str, Any]:
    """One processor's entry as core shows it, with the defaults of OCR-D's schema filled in."""
    tool = {"resource_locations": ["data", "cwd", "system", "module"], **description()["tools"][executable]}
    tool["parameters"] = {name: {"cacheable": False, **fields} for name, fields in tool["parameters"].items()}
    if "resources" in tool:
        defaults = {"type": "file", "path_in_archive": ".", "version_range": ">= 0.0.1"}
        tool["resources"] = [defaults | resource for resource in tool["resources"]]
    return tool
