"""The rows that need no GPU: what building with cudacompat costs."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from commands import cost_of, nvcc_fatbin, seconds
from table import Row

ARCHITECTURES = ["75", "80", "90", "120"]
INCLUDE = Path(__file__).parent.parent / "include"


def size_of(path: Path) -> list[float]:
    return [path.stat().st_size]


def packing(
    name: str, sources: Sequence[Path], options: Sequence[str], build: Path, scratch: Path
) -> Iterator[Row]:
    bundle = scratch / "packed.ccb"
    pack: list[str | Path] = [build / "bin/cudacompat", "pack", *sources, "--name=w", "-o", bundle]
    runs = 5 if name == "small" else 1
    ours = cost_of([*pack, "--architectures", ";".join(ARCHITECTURES), "--", *options], runs)
    fatbin = scratch / "packed.fatbin"
    costs, size = [], 0.0
    for source in sources:
        costs.append(cost_of([*nvcc_fatbin(ARCHITECTURES), *options, source, "-o", fatbin], runs))
        size += size_of(fatbin)[0]
    times = [sum(cost[0][run] for cost in costs) for run in range(runs)]
    yield Row("12", "Size for 75 80 90 120", name, size_of(bundle), [size], [], "B")
    yield Row("", "Time to build that", name, ours[0], times, [])
    yield Row("", "Its largest process", name, ours[1], max(cost[1] for cost in costs), [], "B")


def inspecting(build: Path, runs: int) -> Iterator[Row]:
    toolkit = Path(shutil.which("nvcc") or "").resolve().parent.parent
    library = next(toolkit.glob("lib*/libcublasLt.so.*"), None)
    if library is not None:
        ours = seconds([build / "bin/cudacompat", "inspect", library, "--json"], runs)
        dump = shutil.which("cuobjdump")
        theirs = seconds([dump, "-all", "-lelf", "-lptx", library], runs) if dump else []
        yield Row("13", "inspect --json", library.name, ours, theirs, [])


def on_package(package: Path, build: Path, scratch: Path, runs: int) -> Iterator[Row]:
    """A published wheel or .conda. Auditing cannot be much quicker than unpacking."""
    program = build / "bin/cudacompat"
    unpack = 'rm -rf "$1"; unzip -q "$0" -d "$1"; cd "$1"; '
    unpack += 'for each in *.tar.zst; do [ ! -e "$each" ] || tar -xf "$each"; done'
    folder = scratch / "unpacked"
    unpacking = seconds(["sh", "-c", unpack, package.resolve(), folder], runs)
    auditing = seconds([program, "audit", package], runs)
    yield Row("", "audit, against unpacking", package.name, auditing, unpacking, [])
    widening = seconds([program, "widen", folder, "-o", folder, "--best-effort"])
    yield Row("20", "widen, unpacked", package.name, widening, [], [])


def including(build: Path, scratch: Path, runs: int) -> Iterator[Row]:
    def compile_time(header: str) -> float:
        (scratch / "unit.cpp").write_text(f"#include <{header}>\n")
        unit = ["-c", f"{scratch}/unit.cpp", "-o", f"{scratch}/unit.o"]
        return seconds(["c++", "-std=c++17", "-O2", f"-I{INCLUDE}", *unit])[0]

    headers = ["cudacompat/cudacompat.hpp", "boost/outcome/std_result.hpp"]
    samples = [compile_time(header) for header in headers * runs]
    yield Row("", "Including the header", "", samples[0::2], [], samples[1::2])

    app, empty = scratch / "app", scratch / "empty"
    (scratch / "empty.cpp").write_text('#include <iostream>\nint main() { std::cout << ""; }\n')
    seconds(["c++", "-O2", "-s", scratch / "empty.cpp", "-o", empty])
    seconds(["strip", build / "examples/convolution/convolution", "-o", app])
    bundle = build / "examples/convolution/convolution.bundles/filters.ccb"
    added = size_of(app)[0] - size_of(bundle)[0] - size_of(empty)[0]
    yield Row("", "Added to a stripped app", "the demo", [added], [], [], "B")
