"""Writes docs/reference.md and docs/errors.md from the public headers.

With --check it only tells whether they are current. It fails on a public name without a comment.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
HEADERS = ROOT / "include/cudacompat"
CHAPTERS = {
    "Selecting": "select bundle options module kernel detail/loaded_code warm_up",
    "Launching, variables and memory": "launch_config stream_ref global memory",
    "Programs that use `<<<>>>`": "runtime preflight",
    "Results and reports": "result error report candidate verdict",
    "Machines and plans": "probe machine plan variant",
    "Values": "architecture version image",
    "The rules and their tables": "rules gpu_table driver_table",
}
TOKEN = re.compile(r"""//.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|[;{}()]""")
NOISE = re.compile(
    r"(?m)^#ifdef.*\n.*\n#else\n|^#.*\n|^ *//(?!/).*\n| +//(?!/).*|CUDACOMPAT_LOCAL |inline "
)


@dataclass
class Declaration:
    head: str  # With its comment, up to its body.
    body: str = ""
    tail: str = ""

    def code(self) -> str:
        return re.sub(r"(?m)^ *///.*\n", "", self.head).strip()


def declarations(text: str) -> Iterator[Declaration]:
    start = depth = opened = 0
    for token in TOKEN.finditer(text):
        mark = token.group()
        if mark == "{" and depth == 0:
            opened = token.start()
        depth += (mark in ("{", "(")) - (mark in ("}", ")"))
        if depth != 0 or mark not in (";", "}") or token.start() < start:
            continue
        rest = re.match(r";?( *///<.*)?", text[token.end() :])
        assert rest is not None
        end = token.end() + rest.end()
        if mark == ";":
            yield Declaration(text[start:end])
        else:
            yield Declaration(text[start:opened], text[opened + 1 : token.start()], rest.group())
        start = end


def without_body(each: Declaration) -> str:
    if not each.body and not each.tail and each.head.rstrip().endswith((";", ".")):
        return each.head
    if each.code().endswith("="):
        return each.head + ("{/* ... */}" if "\n" in each.body else f"{{{each.body}}}") + each.tail
    if each.code().startswith("enum"):
        body = " /* See errors.md. */ " if each.code().endswith("errc") else each.body
        return f"{each.head}{{{body}}};"
    if re.search(r"(?m)^ *(class|struct) ", each.code()):
        _, label, after = each.body.rpartition("\n public:")
        public = declarations(re.split(r"(?m)^ (?:private|protected):", after)[0])
        shown = (without_body(member) for member in public if is_for_users(member))
        indent = each.body[each.body.rfind("\n") + 1 :]
        return f"{each.head}{{{label}{''.join(shown)}\n{indent}}};"
    return re.sub(r"\s+: \w+\((?s:.*)", "", each.head).rstrip() + ";"


def is_for_users(each: Declaration) -> bool:
    hidden = r"static_assert|detail::(handle|variable_ref)|\(handle |^(struct|class) \w+;$"
    return not re.search(hidden, each.code())


def public_declarations(text: str, header: str) -> Iterator[str]:
    for each in declarations(text):
        if each.code().startswith("namespace"):
            if each.code().startswith("namespace cudacompat"):
                yield from public_declarations(each.body, header)
        elif is_for_users(each) and "code_ref" not in each.code():
            if "///" not in each.head and each.head.startswith("\n\n"):
                raise SystemExit(f"{header}.hpp says nothing about: {each.code()}")
            yield without_body(each)


def reference() -> str:
    listed = " ".join(CHAPTERS.values()).split()
    if missing := {path.stem for path in HEADERS.glob("*.hpp")} - {*listed, "cudacompat"}:
        raise SystemExit(f"No chapter has these headers: {missing}")
    page = """# Reference

This page lists every public name, as its header declares it; `scripts/reference.py` writes it. All
are in the namespace `cudacompat`, and those of `rules.hpp` in `cudacompat::rules`.
`<cudacompat/cudacompat.hpp>` includes all but `runtime.hpp`, and `plan.hpp` with the rules.
[The API guide](api.md) shows them in use.
"""
    for title, headers in CHAPTERS.items():
        page += f"\n## {title}\n"
        for header in headers.split():
            text = NOISE.sub("", (HEADERS / f"{header}.hpp").read_text())
            code = re.sub(r"\n{3,}", "\n\n", "".join(public_declarations(text, header)).strip())
            code = re.sub(r"(?m)^ {12,}(?! *///)", " " * 6, code).replace(
                "public:\n\n", "public:\n"
            )
            page += f"\n### {header}.hpp\n\n```c++\n{code}\n```\n"
    return page


def errors() -> str:
    page = """# Error codes

`error.code()` is one of these, and `error.message()` says more about the case at hand.
`scripts/reference.py` writes this page from `error.hpp`. For the errors of CUDA itself, see
[Troubleshooting](troubleshooting.md).

| `errc::` | Cause | Remedy |
|---|---|---|
"""
    codes = (HEADERS / "error.hpp").read_text().split("enum class errc {")[1].split("};")[0]
    for comment, name in re.findall(r"((?: *///.*\n)*) *(\w+).*\n", codes):
        cause, remedy = " ".join(comment.replace("///", "").split()).split(" Remedy: ")
        page += f"| `{name}` | {cause} | {remedy} |\n"
    return page


if __name__ == "__main__":
    for path, text in {
        ROOT / "docs/reference.md": reference(),
        ROOT / "docs/errors.md": errors(),
    }.items():
        if sys.argv[1:] != ["--check"]:
            path.write_text(text)
        elif path.read_text() != text:
            raise SystemExit(f"{path.name} is out of date; run scripts/reference.py.")
