"""Where a command that rewrites files puts each of them."""

from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.inputs.folders import SUFFIXES, Folder


def file_targets(source: Path, output: Path) -> dict[Path, Path]:
    if source.is_dir() and output.is_file():
        raise InputError(f"{output} is a file, but the output of a folder is a folder; choose another -o")
    if source.is_dir():
        names = [name for name in Folder(str(source), [str(output)]).files if name.lower().endswith(SUFFIXES)]
        targets = {source / name: output / name for name in sorted(names, key=natural_key)}
    else:
        targets = {source: output / source.name if output.is_dir() else output}
    if not targets:
        raise InputError(f"{source} holds no file that ends in {', '.join(SUFFIXES)}")
    if not {path.resolve() for path in targets}.isdisjoint(path.resolve() for path in targets.values()):
        raise InputError(f"{output} would overwrite the input; choose another -o")
    return targets
