"""Prints the benchmark table: cudacompat beside the best alternative and the driver's limit."""

import argparse
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import commands
import on_gpu
import on_host
import on_runtime
import on_tools
import table
import workloads


def measure(arguments: argparse.Namespace, scratch: Path) -> Iterator[table.Row]:
    build = arguments.build.resolve()
    if "hot" in arguments.groups:
        for is_old in (False, True):
            yield from on_gpu.hot_path(build, is_old)
    if {"start", "cubins"} & set(arguments.groups):
        for name in arguments.workloads:
            work = on_gpu.Workload(name, build, scratch)
            yield from on_gpu.start_up(work, arguments.runs, "start" not in arguments.groups)
    if "calls" in arguments.groups:
        for is_old in (False, True):
            yield from on_runtime.hot_calls(build, is_old)
        yield from on_runtime.rewritten_sort(build)
    if "runtime" in arguments.groups:
        for name in arguments.workloads:
            yield from on_runtime.start_up(name, build, scratch, arguments.runs)
    if "api" in arguments.groups:
        yield from on_gpu.features(build)
    if "host" in arguments.groups:
        for name in arguments.workloads:
            yield from on_host.packing(name, [workloads.write(name, scratch)], [], build, scratch)
        yield from on_host.inspecting(build, arguments.runs)
        yield from on_host.including(build, scratch, arguments.runs)
    if arguments.sources:
        options = shlex.split(arguments.nvcc_options)
        name = f"{len(arguments.sources)} files"
        yield from on_host.packing(name, arguments.sources, options, build, scratch)
    for package in arguments.packages:
        yield from on_host.on_package(package, build, scratch, arguments.runs)
    if "tools" in arguments.groups:
        yield from on_tools.tools(build, scratch, arguments.runs)


def describe_machine(has_gpu: bool) -> str:
    cores = f"{commands.CORES} cores"
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    return f"{subprocess.check_output(query, text=True).strip()}, {cores}" if has_gpu else cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with CUDACOMPAT_BENCHMARKS on")
    groups = ["hot", "start", "calls", "runtime", "api", "host", "tools"]
    parser.add_argument("--groups", nargs="*", choices=[*groups, "cubins"], default=groups)
    names = list(workloads.WORKLOADS)
    parser.add_argument("--workloads", nargs="+", choices=names, default=names)
    about_packages = "wheels and .conda files to audit and widen"
    parser.add_argument("--packages", nargs="+", type=Path, default=[], help=about_packages)
    parser.add_argument("--sources", nargs="+", type=Path, help="a code base of yours, to pack")
    parser.add_argument("--nvcc-options", default="", help="what those sources need")
    parser.add_argument("--runs", type=int, default=7, help="fresh processes for each figure")
    parser.add_argument("--json", type=Path, help="write every sample here")
    parser.add_argument("--chart", type=Path, help="write the start-up times here, as SVG")
    arguments = parser.parse_args()

    machine = describe_machine(bool(set(arguments.groups) - {"host", "tools"}))
    print(f"{machine}\n\n{table.HEADER}")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for row in measure(arguments, Path(scratch)):
            print(row.line(), flush=True)
            rows.append(row)
            if arguments.json:
                arguments.json.write_text(table.as_json(machine, rows))
            if arguments.chart:
                arguments.chart.write_text(
                    table.as_chart(sorted(rows, key=lambda r: r.number.zfill(2)))
                )


if __name__ == "__main__":
    main()
