"""Times the CMake function and each command of the program, beside the toolkit's own way."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import projects
from commands import nvcc_fatbin, seconds
from table import Row

ARCHITECTURES = ["75", "90"]

CMAKE_LISTS = """cmake_minimum_required(VERSION 4.4)
project(timed LANGUAGES CXX)
file(GLOB sources *.cu)
add_executable(app main.cpp)
if(BUNDLE)
  find_package(cudacompat REQUIRED)
  cudacompat_add_bundle(app NAME code SOURCES ${sources})
else()
  enable_language(CUDA)
  target_sources(app PRIVATE ${sources})
endif()
"""


def through_cmake(name: str, prefix: Path, folder: Path) -> Iterator[Row]:
    first = projects.write(name, folder)[0]
    (folder / "CMakeLists.txt").write_text(CMAKE_LISTS)
    (folder / "main.cpp").write_text("int main() {}\n")
    options = [
        "-GNinja",
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DCMAKE_CUDA_ARCHITECTURES={';'.join(ARCHITECTURES)}",
        "--no-warn-unused-cli",
    ]

    def both(path: str, arguments: Callable[[str], list[str]]) -> Row:
        ours, theirs = (seconds(["cmake", *arguments(bundle)]) for bundle in ("ON", "OFF"))
        return Row("", f"CMake: {path}", name, ours, theirs, [])

    def build(bundle: str) -> list[str]:
        return ["--build", f"{folder}/{bundle}"]

    yield both("configure", lambda b: [f"-S{folder}", f"-B{folder}/{b}", f"-DBUNDLE={b}", *options])
    yield both("first build", build)
    yield both("nothing changed", build)
    first.write_text(first.read_text().replace("apply<1,", "apply<41,"))
    yield both("one kernel changed", build)


def through_program(name: str, program: Path, folder: Path, runs: int) -> Iterator[Row]:
    """In the folder that `through_cmake` has built."""
    sources = sorted(str(source) for source in folder.glob("*.cu"))
    app, bundle, output = f"{folder}/OFF/app", f"{folder}/code.ccb", f"{folder}/output"
    pack = ["pack", "--name=code", f"--architectures={';'.join(ARCHITECTURES)}", "-o"]
    (folder / "fatbins").mkdir()
    nvcc = nvcc_fatbin(ARCHITECTURES)
    dump = shutil.which("cuobjdump")
    commands: list[tuple[str, list[str], list[str], int]] = [
        ("pack", [*pack, bundle, *sources], [*nvcc, "-odir", f"{folder}/fatbins", *sources], 1),
        ("pack --min-driver", [*pack, output, "--min-driver=470", *sources], [], 1),
        ("pack --embed-source", [*pack, output, "--embed-source", *sources], [], 1),
        ("pack a bundle again", [*pack, output, bundle], [], runs),
        ("inspect", ["inspect", app], [dump, "-lelf", "-lptx", app] if dump else [], runs),
        ("inspect --extract", ["inspect", app, f"--extract={folder}/extracted"], [], runs),
        ("audit a program", ["audit", app], [], runs),
        ("audit a bundle", ["audit", bundle], [], runs),
        ("audit --since", ["audit", app, "--since", app], [], runs),
        ("widen", ["widen", app, "-o", output], [], runs),
        ("doctor", ["doctor", "--json"], [], runs),
        ("cache info", ["cache", "info"], [], runs),
    ]
    for path, ours, theirs, count in commands:
        # Without a driver, doctor's answer is no.
        answers = (0, 1) if path == "doctor" else (0,)
        alternative = seconds(theirs, count) if theirs else []
        yield Row("", path, name, seconds([program, *ours], count, answers), alternative, [])


def tools(build: Path, scratch: Path, runs: int) -> Iterator[Row]:
    prefix = scratch / "prefix"
    seconds(["cmake", "--install", build, "--prefix", prefix])
    for name in projects.FILES_AND_KERNELS:
        yield from through_cmake(name, prefix, scratch / name)
        yield from through_program(name, prefix / "bin/cudacompat", scratch / name, runs)
