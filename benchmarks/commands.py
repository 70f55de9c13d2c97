"""Runs and times commands."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

CORES = len(os.sched_getaffinity(0))


def cost_of(
    command: Sequence[str | Path], runs: int, statuses: Sequence[int] = (0,)
) -> tuple[list[float], list[float]]:
    """The seconds of each run, and the memory of its largest process."""
    times: list[float] = []
    peaks: list[float] = []
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(runs):
        start = time.perf_counter()
        child = os.posix_spawnp(command[0], tuple(command), os.environ, file_actions=quiet)
        _, status, usage = os.wait4(child, 0)
        if os.waitstatus_to_exitcode(status) not in statuses:
            raise subprocess.CalledProcessError(status, command)
        times.append(time.perf_counter() - start)
        peaks.append(usage.ru_maxrss * 1024)
    return times, peaks


def seconds(
    command: Sequence[str | Path], runs: int = 1, statuses: Sequence[int] = (0,)
) -> list[float]:
    return cost_of(command, runs, statuses)[0]


def nvcc_fatbin(architectures: Sequence[str]) -> list[str]:
    """The alternative to `pack`, on the same cores, and at its smallest."""
    targets = [f"-gencode=arch=compute_{a},code=[sm_{a},compute_{a}]" for a in architectures]
    smallest = ["--compress-mode=size", "-Xfatbin=-compress-all"]
    return ["nvcc", "--fatbin", f"--threads={CORES}", *smallest, *targets]
