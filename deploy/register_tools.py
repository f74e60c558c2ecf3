"""Adds our processors to core's list of tools, which the processing server reads and `ocrd process` prefers."""

import json
from importlib.resources import files
from pathlib import Path

from ocrd_eval.tool import described, description

TOOL_LIST = Path(str(files("ocrd") / "ocrd-all-tool.json"))


def register() -> None:
    ours = {executable: described(executable) for executable in description()["tools"]}
    TOOL_LIST.write_text(json.dumps(json.loads(TOOL_LIST.read_bytes()) | ours, indent=1))


if __name__ == "__main__":
    register()
