"""The rows that need no GPU: what building with cudacompat costs."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import workloads
from table import Row

ARCHITECTURES = ["75", "80", "90", "120"]
CORES = len(os.sched_getaffinity(0))
INCLUDE = Path(__file__).parent.parent / "include"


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


def nvcc_targets(architectures: Sequence[str]) -> list[str]:
    return [f"-gencode=arch=compute_{a},code=[sm_{a},compute_{a}]" for a in architectures]


def size_of(path: Path) -> list[float]:
    return [path.stat().st_size]


def packing(name: str, build: Path, scratch: Path, runs: int) -> Iterator[Row]:
    source = workloads.write(name, scratch)
    bundle, fatbin = source.with_suffix(".ccb"), source.with_suffix(".fatbin")
    pack: list[str | Path] = [build / "bin/cudacompat", "pack", source, "--name", "w", "-o", bundle]
    nvcc = ["nvcc", "--fatbin", f"--threads={CORES}", *nvcc_targets(ARCHITECTURES)]
    runs = runs if name == "small" else 1
    ours = cost_of([*pack, "--architectures", ";".join(ARCHITECTURES)], runs)
    theirs = cost_of([*nvcc, source, "-o", fatbin], runs)
    yield Row("12", "Size for 75 80 90 120", name, size_of(bundle), size_of(fatbin), [], "B")
    yield Row("", "Time to build that", name, ours[0], theirs[0], [])
    yield Row("", "Its largest process", name, ours[1], theirs[1], [], "B")


def inspecting(build: Path, runs: int) -> Iterator[Row]:
    toolkit = Path(shutil.which("nvcc") or "").resolve().parent.parent
    library = next(toolkit.glob("lib*/libcublasLt.so.*"), None)
    if library is not None:
        ours = seconds([build / "bin/cudacompat", "inspect", library, "--json"], runs)
        dump = shutil.which("cuobjdump")
        theirs = seconds([dump, "-all", "-lelf", "-lptx", library], runs) if dump else []
        yield Row("13", "inspect --json", library.name, ours, theirs, [])


def including(build: Path, scratch: Path, runs: int) -> Iterator[Row]:
    def compile_time(header: str) -> list[float]:
        (scratch / "unit.cpp").write_text(f"#include <{header}>\n")
        unit = ["-c", f"{scratch}/unit.cpp", "-o", f"{scratch}/unit.o"]
        return seconds(["c++", "-std=c++17", "-O2", f"-I{INCLUDE}", *unit], runs)

    ours = compile_time("cudacompat/cudacompat.hpp")
    yield Row(
        "", "Including the header", "", ours, [], compile_time("boost/outcome/std_result.hpp")
    )

    app, empty = scratch / "app", scratch / "empty"
    (scratch / "empty.cpp").write_text('#include <iostream>\nint main() { std::cout << ""; }\n')
    seconds(["c++", "-O2", "-s", scratch / "empty.cpp", "-o", empty])
    seconds(["strip", build / "examples/convolution/convolution", "-o", app])
    bundle = build / "examples/convolution/convolution.bundles/filters.ccb"
    added = size_of(app)[0] - size_of(bundle)[0] - size_of(empty)[0]
    yield Row("", "Added to a stripped app", "the demo", [added], [], [], "B")
