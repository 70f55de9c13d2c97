"""The rows of our runtime, against NVIDIA's on the same objects."""

import itertools
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import workloads
from on_gpu import AS_DRIVER_470, Case, limited_to, repetitions
from table import Row

HOT_CALLS = [
    ("15", "<<<>>>", "launch"),
    ("15", "cudaEventRecord", "record"),
    ("15", "cudaMemsetAsync", "memset"),
    ("16", "cudaGetDevice", "get_device"),
    ("16", "cudaSetDevice", "set_device"),
    ("16", "cudaGetLastError", "last_error"),
    ("16", "cudaFuncGetAttributes", "attributes"),
    ("16", "Occupancy", "occupancy"),
]


def hot_calls(build: Path, is_old: bool) -> Iterator[Row]:
    """The two programs take turns, so that neither gets the quieter moments."""
    ours: dict[tuple[str, int], list[float]] = defaultdict(list)
    theirs: dict[tuple[str, int], list[float]] = defaultdict(list)
    environment = AS_DRIVER_470 if is_old else None
    workload = "small, as 470" if is_old else "small"
    for _ in range(3):
        for samples, program in ((ours, "our_runtime_calls"), (theirs, "runtime_calls")):
            for key, seconds in repetitions(build / "benchmarks" / program, 3, environment).items():
                samples[key] += seconds
    for (number, path, name), threads in itertools.product(HOT_CALLS, (1, 16)):
        if ours[name, threads]:
            shown = path if threads == 1 else f"{path}, 16 threads"
            limit = ours[f"{name}_driver", threads]
            yield Row(number, shown, workload, ours[name, threads], theirs[name, threads], limit)


def rewritten_sort(build: Path) -> Iterator[Row]:
    ours: list[float] = []
    theirs: list[float] = []
    for _ in range(3):
        ours += repetitions(build / "benchmarks/our_sorting", 3, AS_DRIVER_470)["sort", 1]
        theirs += repetitions(build / "benchmarks/sorting", 3)["sort", 1]
    yield Row("", "thrust::sort, rewritten for driver 470", "67M keys", ours, theirs, [])


class Programs:
    """One workload under both runtimes. Each case has caches of its own."""

    def __init__(self, name: str, build: Path, scratch: Path) -> None:
        self.name = name
        self.folder = build / "benchmarks"
        self.scratch = scratch / f"{name}_runtimes"
        self.made = itertools.count()

    def case(self, program: str, which: str, cores: int = 0) -> Case:
        caches = self.scratch / str(next(self.made))
        own = {"CUDA_CACHE_PATH": f"{caches}/driver", "CUDACOMPAT_CACHE_DIR": f"{caches}/ours"}
        return Case([*limited_to(cores), f"{self.folder}/{self.name}_{program}", which], own)

    def row(self, number: str, path: str, ours: list[float], theirs: list[float]) -> Row:
        return Row(number, path, self.name, ours, theirs, [])

    def stripped_size(self, program: str) -> float:
        self.scratch.mkdir(exist_ok=True)
        stripped = self.scratch / program
        subprocess.run(
            ["strip", "-o", stripped, self.folder / f"{self.name}_{program}"], check=True
        )
        return stripped.stat().st_size


def check_same(ours: Case, theirs: Case) -> None:
    if ours.kernels != theirs.kernels:
        raise SystemExit(f"{ours.command} differs from NVIDIA's in its sums, registers or stack")


def from_cubins(work: Programs, runs: int) -> Iterator[Row]:
    for which in ("0",) if work.name == "small" else ("0", "all"):
        pair = [work.case("our_runtime", which), work.case("runtime", which)]
        whole: list[list[float]] = [[], []]
        # A process varies far more than the two differ, so there are many, in changing order.
        for turn in range(4 * runs + 1):
            for index in (turn % 2, 1 - turn % 2):
                start = time.perf_counter()
                pair[index].run()
                whole[index].append(time.perf_counter() - start)
        check_same(*pair)
        kernels = "First kernel" if which == "0" else "Every kernel in turn"
        yield work.row("19", f"{kernels}, cubin", pair[0].seconds[1:], pair[1].seconds[1:])
        yield work.row("19", "The same, whole process", whole[0][1:], whole[1][1:])
    if work.name == "small":
        sizes = [[work.stripped_size(each)] for each in ("our_runtime", "runtime")]
        yield Row("19", "Stripped program", work.name, sizes[0], sizes[1], [], unit="B")


def from_ptx(work: Programs, runs: int) -> Iterator[Row]:
    first = [work.case("our_runtime_ptx", "0"), work.case("runtime_ptx", "0")]
    every = [work.case("our_runtime_ptx", "all"), work.case("runtime_ptx", "all")]
    with ThreadPoolExecutor() as pool:  # Each keeps one core busy for long.
        list(pool.map(Case.run, [first[1], every[1]]))
    first[0].run()
    every[0].run()
    for _ in range(runs):
        for case in first + every:
            case.run()
    check_same(*first)
    check_same(*every)

    # NVIDIA's runtime compiles the whole file on one core, whichever kernel is asked for.
    is_uneven = work.name == "realistic"
    count = len(workloads.WORKLOADS[work.name][1])
    for cores in (0, 4):
        on = f", {cores} cores" if cores else ""
        indices = range(0, count, 3) if is_uneven else range(3)
        cold = [work.case("our_runtime_ptx", str(index), cores) for index in indices]
        all_cold = work.case("our_runtime_ptx", "all", cores)
        for case in [*cold, all_cold]:
            case.run()
        seconds = [case.seconds[0] for case in cold]
        yield work.row("17", f"First kernel, PTX, first start{on}", seconds, first[1].seconds[:1])
        path = f"Every kernel in turn, PTX, first start{on}"
        yield work.row("17", path, all_cold.seconds, every[1].seconds[:1])
    for path, pair in (("First kernel", first), ("Every kernel in turn", every)):
        yield work.row("18", f"{path}, PTX, later starts", pair[0].seconds[1:], pair[1].seconds[1:])


def start_up(name: str, build: Path, scratch: Path, runs: int) -> Iterator[Row]:
    work = Programs(name, build, scratch)
    yield from from_cubins(work, runs)
    if name != "small":
        yield from from_ptx(work, runs)
