"""usage.py FILE COMMAND...: runs the command, and writes a line of four figures to FILE.

They are the CPU seconds of all its processes, the elapsed seconds, the peak resident megabytes of
the first process, and the peak of all together. The last is sampled, and is a sum of proportional
set sizes, so that pages which a compiler shares with its forks count once.
"""
import ctypes
import glob
import os
import resource
import select
import subprocess
import sys
import time
from typing import Iterator

PR_SET_CHILD_SUBREAPER = 36
SECONDS_BETWEEN_SAMPLES = 0.25


def read(path: str) -> str:
    """A process may end at any moment."""
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def descendants(pid: int) -> Iterator[int]:
    for path in glob.glob(f"/proc/{pid}/task/*/children"):
        for child in map(int, read(path).split()):
            yield child
            yield from descendants(child)


def megabytes(pid: int, file: str, field: str) -> float:
    lines = read(f"/proc/{pid}/{file}").splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(field + ":")) / 1024


def reap_orphans() -> None:
    """Their CPU time counts only once they have been waited for."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def main() -> int:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    began = time.monotonic()
    first = subprocess.Popen(sys.argv[2:])
    ended = os.pidfd_open(first.pid)
    own = together = 0.0
    while not select.select([ended], [], [], SECONDS_BETWEEN_SAMPLES)[0]:
        own = max(own, megabytes(first.pid, "status", "VmHWM"))
        sizes = [megabytes(pid, "smaps_rollup", "Pss") for pid in descendants(os.getpid())]
        together = max(together, sum(sizes))
    status = first.wait()
    elapsed = time.monotonic() - began
    reap_orphans()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    with open(sys.argv[1], "w") as file:
        print(f"{used.ru_utime + used.ru_stime:.2f} {elapsed:.1f} {own:.0f} {together:.0f}", file=file)
    return status


if __name__ == "__main__":
    sys.exit(main())
