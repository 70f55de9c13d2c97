"""The rows that need a GPU. Each start-up sample is a fresh process, whose output is checked."""

import json
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import projects
from table import Row

AS_DRIVER_470 = {"CUDACOMPAT_MAX_DRIVER": "470"}


def repetitions(
    program: Path, count: int, environment: dict[str, str] | None = None
) -> dict[tuple[str, int], list[float]]:
    """The seconds that each benchmark of a program takes, by its name and its threads."""
    options = [
        f"repetitions={count}",
        "min_time=0.05",
        "enable_random_interleaving=true",
        "format=json",
    ]
    command = [str(program), *(f"--benchmark_{o}" for o in options)]
    samples = defaultdict(list)
    output = subprocess.check_output(command, env=os.environ | (environment or {}))
    for run in json.loads(output)["benchmarks"]:
        if run["run_type"] == "iteration":
            name, threads = run["name"].split("/")[0], run["threads"]
            samples[name, threads].append(run["real_time"] * threads * 1e-9)
    return samples


def features(build: Path) -> Iterator[Row]:
    for project in projects.FILES_AND_KERNELS:
        samples = repetitions(build / f"benchmarks/{project}_features", 5)
        for name in sorted(name for name, _ in samples if not name.startswith("other ")):
            yield Row("", name, project, samples[name, 1], samples[f"other {name}", 1], [])


def hot_path(build: Path, is_old: bool) -> Iterator[Row]:
    samples = repetitions(build / "benchmarks/hot_path", 15, AS_DRIVER_470 if is_old else None)
    for number, path, names, threads in [
        ("1", "Repeated select(bundle)", "select_module kernel_function context_id", 1),
        ("2", "Repeated select by name", "select_kernel function_by_symbol context_id", 1),
        ("2", "The same on 16 threads", "select_kernel function_by_symbol context_id", 16),
        ("3", "Launch", "launch_cudacompat launch_runtime launch_driver", 1),
    ]:
        ours, alternative, limit = (samples[name, threads] for name in names.split())
        yield Row(number, path, "small, as 470" if is_old else "small", ours, alternative, limit)


def limited_to(cores: int) -> list[str]:
    return ["taskset", "-c", f"0-{cores - 1}"] if cores else []


@dataclass
class Case:
    """One way to start. It has caches of its own, so its first run is a first start."""

    command: list[str]
    environment: dict[str, str]
    stdin: str = ""
    which: str = "all"
    seconds: list[float] = field(default_factory=list)
    run_seconds: list[float] = field(default_factory=list)
    kernels: list[tuple[str, int, int]] = field(default_factory=list)

    def run(self) -> None:
        output = subprocess.check_output(
            self.command, env=os.environ | self.environment, input=self.stdin, text=True
        )
        result = json.loads(output)
        self.seconds.append(result["us"] * 1e-6)
        self.run_seconds.append(result["run_us"] * 1e-6)
        self.kernels = result["kernels"]


class Workload:
    def __init__(self, name: str, build: Path, scratch: Path) -> None:
        self.name = name
        self.folder = build / "benchmarks"
        self.scratch = scratch / name
        self.cases: list[Case] = []
        self.listed = re.findall(r"KERNEL\((.*)\)", (self.folder / f"{name}.inc").read_text())
        # The first kernel of a bundle is compressed against no other, which would flatter it.
        self.one = str(len(self.listed) // 2)
        bundle = self.folder / f"{name}_bundle.bundles/workload.ccb"
        command = [f"{build}/bin/cudacompat", "inspect", f"{bundle}", f"--extract={self.scratch}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def case(
        self, command: list[str], environment: dict[str, str], which: str, stdin: str = ""
    ) -> Case:
        caches = self.scratch / f"caches{len(self.cases)}"
        own = {"CUDA_CACHE_PATH": f"{caches}/driver", "CUDACOMPAT_CACHE_DIR": f"{caches}/ours"}
        self.cases.append(Case(command, environment | own, stdin, which))
        return self.cases[-1]

    def ours(self, which: str, route: str, cores: int = 0) -> Case:
        program = f"{self.folder}/{self.name}_cudacompat"
        return self.case([*limited_to(cores), program, which], {"CUDACOMPAT_FORCE": route}, which)

    def runtime(self, which: str, route: str) -> Case:
        suffix = "_ptx" if route == "ptx" else ""
        return self.case([f"{self.folder}/{self.name}_runtime{suffix}", which], {}, which)

    def driver(self, which: str, route: str) -> Case:
        """The bare calls on our own parts; or plain NVRTC on the whole source."""
        parts = sorted(self.scratch.glob("*.ptx" if route == "ptx" else "*.cubin"))
        pattern = rb"\.entry (\w+)" if route == "ptx" else rb"\.text\.(\w+)"
        found = [(p, s.decode()) for p in parts for s in re.findall(pattern, p.read_bytes())]
        names = subprocess.check_output(["c++filt", *(s for _, s in found)], text=True)
        by_name = dict(zip(re.sub(r"(?m)^void |\(.*", "", names).splitlines(), found, strict=True))
        wanted = [
            by_name[n] for n in (self.listed if which == "all" else [self.listed[int(which)]])
        ]
        if route == "source":
            wanted = [(self.folder / f"{self.name}.cu", symbol) for _, symbol in wanted]

        files = list(dict.fromkeys(str(part) for part, _ in wanted))
        lines = "".join(f"{files.index(str(part))} {symbol}\n" for part, symbol in wanted)
        return self.case([f"{self.folder}/start_driver", *files], {}, which, lines)

    def check_outputs(self, reference: Case) -> None:
        for case in self.cases:
            wanted = reference.kernels
            if case.which != "all":
                wanted = [wanted[int(case.which)]]
            for ours, theirs in zip(case.kernels, wanted if case.seconds else [], strict=True):
                if ours[0] != theirs[0] or float(ours[0]) == 0:
                    raise SystemExit(f"{case.command} computed {ours[0]}, not {theirs[0]}")


def same_code_row(workload: str, route: str, ours: Case, runtime: Case) -> Row:
    pairs = list(zip(ours.kernels, runtime.kernels, strict=False))
    worse = sum(a[1] > b[1] or a[2] > b[2] for a, b in pairs)
    note = f"{worse} of {len(pairs)} use more registers or stack"
    return Row(
        "14", f"Run time, {route}", workload, ours.run_seconds, runtime.run_seconds, [], note=note
    )


def over_kernels(work: Workload, runtime: list[float]) -> Iterator[Row]:
    """First starts from PTX, for kernels of all sizes, and on a notebook's cores too."""
    count = len(work.listed)
    indices = range(0, count, 3 if work.name == "realistic" else count // 3)
    for number, path, cases in [
        (
            "7",
            "First kernel, PTX, first start, over its kernels",
            [work.ours(str(i), "ptx") for i in indices],
        ),
        ("7", "The same on 4 cores", [work.ours(str(i), "ptx", 4) for i in indices]),
        ("8", "All kernels, PTX, first start, 4 cores", [work.ours("all", "ptx", 4)]),
    ]:
        for case in cases:
            case.run()
        yield Row(number, path, work.name, [case.seconds[0] for case in cases], runtime, [])


def start_up(work: Workload, runs: int, cubins_only: bool) -> Iterator[Row]:
    def three(which: str, route: str) -> list[Case]:
        return [work.ours(which, route), work.runtime(which, route), work.driver(which, route)]

    def repeat(cases: list[Case]) -> None:
        for _ in range(runs):
            for case in cases:
                case.run()

    def row(number: str, path: str, cases: list[Case], samples: slice) -> Row:
        ours, alternative, limit = ([case.seconds[samples] for case in cases] + [[]])[:3]
        return Row(number, path, work.name, ours, alternative, limit)

    cold, warm = slice(0, 1), slice(1, None)
    is_small = work.name == "small"
    first, every = three(work.one, "cubin"), three("all", "cubin")
    for case in first + every:
        case.run()
    repeat(first if is_small else first + every)
    yield row("4" if is_small else "5", "First kernel, cubin", first, warm)
    if is_small:
        started = Case([*first[0].command, "started"], first[0].environment)
        unstarted = Case([*first[1].command, "unstarted"], first[1].environment)
        repeat([started, unstarted])
        ours, theirs, limit = (case.seconds[warm] for case in first)
        yield Row("4", "The same, both started", work.name, started.seconds, theirs, limit)
        yield Row("4", "The same, neither started", work.name, ours, unstarted.seconds, limit)
    else:
        yield row("6", "All kernels, cubin", every, warm)
    yield same_code_row(work.name, "cubin", every[0], every[1])

    if not cubins_only:
        ptx, all_ptx = three(work.one, "ptx"), work.ours("all", "ptx")
        source, nvrtc = work.ours(work.one, "source"), work.driver(work.one, "source")
        if is_small:  # Brings the compilers into the page cache, so that no side pays for that.
            work.ours(work.one, "ptx").run()
            work.ours(work.one, "source").run()
        for case in (ptx[0], ptx[2], all_ptx):
            case.run()
        # Each of these keeps one core busy, for minutes on the largest workload.
        with ThreadPoolExecutor() as pool:
            list(pool.map(Case.run, [ptx[1], source, nvrtc]))
        repeat([*ptx, source])
        yield row("7", "First kernel, PTX, first start", ptx, cold)
        if not is_small:  # The runtime compiles every kernel for the first.
            yield row("8", "All kernels, PTX, first start", [all_ptx, ptx[1]], cold)
            yield from over_kernels(work, ptx[1].seconds[cold])
        yield row("9", "First kernel, PTX, later starts", ptx, warm)
        yield row("10", "First kernel, source, first start", [source, nvrtc], cold)
        yield Row(
            "11",
            "First kernel, source, later starts",
            work.name,
            source.seconds[warm],
            [],
            first[2].seconds[warm],
        )

        all_source = Case([source.command[0], "all"], source.environment)
        all_jit = Case([ptx[1].command[0], "all"], ptx[1].environment)
        for case in (all_source, all_jit):
            work.cases.append(case)
            case.run()
        yield same_code_row(work.name, "PTX", all_ptx, all_jit)
        yield same_code_row(work.name, "source", all_source, all_jit)
    work.check_outputs(every[1])
