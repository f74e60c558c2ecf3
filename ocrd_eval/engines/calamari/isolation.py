"""Reading a file in a child process first. On a damaged one, the HDF5 library may never end, or take gigabytes."""

import mmap
import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

SECONDS = 5.0  # of CPU time; a sound file takes milliseconds


def try_in_child(read: Callable[[], object], memory: int) -> None:
    """Raise ValueError unless `read` succeeds in time, and with so many further bytes."""
    source, sink = os.pipe()
    if not (child := os.fork()):
        try:
            _limit(memory)
            read()
        except BaseException as error:
            os.write(sink, (str(error)[:200] or "it asks for too much memory").encode(errors="replace"))
        finally:
            os._exit(0)
    os.close(sink)
    with open(source, "rb") as stream:
        complaint = stream.read().decode()
    if os.waitpid(child, 0)[1] or complaint:
        raise ValueError(complaint or "its library hangs or crashes on it")


def _limit(memory: int) -> None:
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    with suppress(OSError, ValueError):  # only Linux tells the size, and there may be a lower limit already
        taken = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
        resource.setrlimit(resource.RLIMIT_AS, (taken + memory, taken + memory))
