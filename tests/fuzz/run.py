"""Fuzzes the readers of users' files: load one, use it, and let nothing out but an InputError that names it.

make fuzz [TARGETS="profile tsv"] [SECONDS=60]
PYTHONPATH=tests python -m fuzz.run profile --replay build/fuzz/profile/findings/*
"""

import argparse
import marshal
import os
import random
import resource
import signal
import subprocess
import sys
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris
from fuzz.mutation import Mutator
from fuzz.samples import attempt, first_samples

MEMORY = 3 << 30  # bytes of address space, so that a huge allocation raises MemoryError
HANG = 30  # seconds on the clock for one input
ROUND = 120  # CPU seconds in one process, as atheris never frees the result of comparing arrays
AFRESH = 0.3  # of the mutations start from a seed, as most of a corpus is refused early
LONGEST = 100_000  # bytes of a marshalled sample


class Campaign:
    """It goes on after an exception, and keeps one sample for each line that raises one."""

    def __init__(self, target, folder, scratch, seconds):
        self.target, self.scratch, self.seconds = target, scratch, seconds
        self.corpus, self.findings = folder / "corpus", folder / "findings"
        self.runs, self.used, self.faults = 0, 0, set()

    def start(self):
        for folder in self.corpus, self.findings:
            folder.mkdir(parents=True, exist_ok=True)
        samples = first_samples(self.target)
        for number, sample in enumerate(samples):
            (self.corpus / f"seed{number}").write_bytes(dump(sample))
        mutator = Mutator(samples, self.target.WORDS, lambda *arguments: atheris.Mutate(*arguments))  # Fuzz rebinds it

        def mutate(content, longest, seed):
            chance = random.Random(seed)
            sample = dump(chance.choice(samples)) if chance.random() < AFRESH else content
            changed = dump(mutator.mutated(marshal.loads(sample), chance))
            return changed if len(changed) <= longest else content

        options = [f"-max_len={LONGEST}", f"-timeout={HANG}", f"-artifact_prefix={self.findings}/"]
        atheris.Setup([sys.argv[0], str(self.corpus), *options], self.run, custom_mutator=mutate)
        os.register_at_fork(after_in_child=die_quietly)
        atheris.Fuzz()

    def run(self, content):
        if not content:  # libFuzzer starts with nothing
            return
        self.runs += 1
        try:
            self.used += attempt(self.target, marshal.loads(content), Path(self.scratch.name))
        except Exception as error:
            self.keep(error, content)
        if (spent := sum(os.times()[:4])) >= self.seconds:
            print(f"{spent:.0f} CPU seconds, {self.runs} runs, {self.used} used, {len(self.faults)} faults", flush=True)
            self.scratch.cleanup()
            os._exit(bool(self.faults))  # libFuzzer counts only time on the clock, and cannot be told to stop

    def keep(self, error, content):
        frames = traceback.extract_tb(error.__traceback__)
        last = ([frame for frame in frames if "ocrd_eval" in frame.filename] or frames)[-1]
        name = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        if name not in self.faults:
            self.faults.add(name)
            (self.findings / name).write_bytes(content)
            print(f"FAULT {self.findings / name}: {ascii(error)[:200]}", flush=True)


def die_quietly():
    """A reader may try a file in a child, whose crash it expects."""
    for number in signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE:
        signal.signal(number, signal.SIG_DFL)


def dump(sample):
    return marshal.dumps(sample, 2)  # later versions let equal parts share one object


def in_rounds(options):
    """Each goes on from the corpus of the last. Gives whether any has failed."""
    command = [sys.executable, "-m", "fuzz.run", options.target, "--folder", options.folder, "--seconds"]
    lengths = [min(ROUND, left) for left in range(options.seconds, 0, -ROUND)]
    statuses = [subprocess.run([*command, str(length)]).returncode for length in lengths]
    return any(statuses)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=[path.stem for path in Path(__file__).parent.glob("targets/*.py")])
    parser.add_argument("--seconds", type=int, default=600, help="of CPU time")
    parser.add_argument("--folder", type=Path, default="build/fuzz", help="for corpora and findings")
    parser.add_argument("--replay", type=Path, nargs="+", help="run these samples alone")
    options = parser.parse_args()
    if options.seconds > ROUND and not options.replay:
        sys.exit(in_rounds(options))
    scratch = TemporaryDirectory()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", XDG_CACHE_HOME=os.devnull)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    module = f"fuzz.targets.{options.target}"
    if options.replay:
        for path in options.replay:
            attempt(import_module(module), marshal.loads(path.read_bytes()), Path(scratch.name))
        return
    with atheris.instrument_imports(include=["ocrd_eval"]):  # also what is imported lazily
        Campaign(import_module(module), options.folder / options.target, scratch, options.seconds).start()


if __name__ == "__main__":
    main()
