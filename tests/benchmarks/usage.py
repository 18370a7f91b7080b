"""usage.py FILE MARK HOOK COMMAND...: runs the command, and adds a line of four figures to FILE.

They are the CPU seconds of all its processes, the elapsed seconds, the peak resident megabytes of
the first process, and the peak of all together. The last is sampled, and is a sum of proportional
set sizes, so that pages which a compiler shares with its forks count once.

If FILE.err, which gets the command's standard error, comes to hold MARK, a first line covers the
time until then, and the shell command HOOK runs. The last line then covers the rest.
"""
import ctypes
import dataclasses
import glob
import os
import resource
import select
import subprocess
import sys
import time
from typing import Iterator

PR_SET_CHILD_SUBREAPER = 36
SECONDS_BETWEEN_SAMPLES = 0.5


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


def cpu_so_far(pid: int) -> float:
    """Of a running process, and of the children that it has waited for."""
    fields = read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@dataclasses.dataclass
class Stage:
    cpu_before: float = 0.0
    began: float = dataclasses.field(default_factory=time.monotonic)
    own: float = 0.0
    together: float = 0.0

    def sample(self, pid: int) -> None:
        self.own = max(self.own, megabytes(pid, "status", "VmHWM"))
        sizes = [megabytes(each, "smaps_rollup", "Pss") for each in descendants(os.getpid())]
        self.together = max(self.together, sum(sizes))

    def write(self, path: str, cpu: float) -> None:
        elapsed = time.monotonic() - self.began
        with open(path, "a") as file:
            print(f"{cpu - self.cpu_before:.2f} {elapsed:.1f} {self.own:.0f} {self.together:.0f}", file=file)


def main() -> int:
    path, mark, hook, *command = sys.argv[1:]
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stage = Stage()
    with open(path + ".err", "w") as errors:
        first = subprocess.Popen(command, stderr=errors)
    ended = os.pidfd_open(first.pid)
    while not select.select([ended], [], [], SECONDS_BETWEEN_SAMPLES)[0]:
        stage.sample(first.pid)
        if mark and mark in read(path + ".err"):
            cpu = cpu_so_far(first.pid)
            stage.write(path, cpu)
            subprocess.run(hook, shell=True, check=True)
            stage, mark = Stage(cpu), ""
    status = first.wait()
    reap_orphans()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    stage.write(path, used.ru_utime + used.ru_stime)
    return status


if __name__ == "__main__":
    sys.exit(main())
