"""What our own executables change in their process. Importing the library changes nothing."""

import os


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and idle threads spin
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # pages run in parallel instead
    bytes(16_000_000)  # once glibc has freed a block this large, it keeps each file's memory, which saves 40%
