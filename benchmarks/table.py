"""The rows of the benchmark table, as text, JSON and a chart."""

import json
import math
import statistics
from dataclasses import asdict, dataclass
from html import escape

UNITS = {
    "s": [(1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")],
    "B": [(1e6, "MB"), (1e3, "KB"), (1.0, "B")],
}


def rounded(value: float) -> str:
    """To three digits, without an exponent."""
    return f"{float(f'{value:.3g}'):g}"


@dataclass
class Row:
    number: str
    path: str
    workload: str
    ours: list[float]
    alternative: list[float]
    limit: list[float]
    unit: str = "s"
    note: str = ""

    def gain(self) -> float:
        return statistics.median(self.alternative) / statistics.median(self.ours)

    def cell(self, samples: list[float]) -> str:
        """The median, and the lowest and highest sample."""
        if not samples:
            return ""
        median = statistics.median(samples)
        scale, unit = next((u for u in UNITS[self.unit] if median >= u[0]), UNITS[self.unit][-1])
        spread = f" ({rounded(min(samples) / scale)}-{rounded(max(samples) / scale)})"
        return f"{rounded(median / scale)} {unit}{spread if len(samples) > 1 else ''}"

    def line(self) -> str:
        gain = f"{rounded(self.gain())}x" if self.alternative else ""
        cells = [self.cell(samples) for samples in (self.ours, self.alternative, self.limit)]
        path = f"{self.path}: {self.note}" if self.note else self.path
        return "| " + " | ".join([path, self.workload, *cells, gain]) + " |"


HEADER = "| Path | Workload | cudacompat | Alternative | Limit | Gain |\n|---|---|---|---|---|---|"


def as_json(machine: str, rows: list[Row]) -> str:
    return json.dumps({"machine": machine, "rows": [asdict(row) for row in rows]}, indent=1)


def as_chart(rows: list[Row]) -> str:
    """Start-up times on a logarithmic scale, as SVG."""
    shown = [r for r in rows if r.alternative and r.number in {"4", "5", "6", "7", "8", "9", "10"}]
    height = 50 + 18 * len(shown)

    def x_of(seconds: float) -> float:
        return 370 + 66 * (math.log10(seconds) + 4)

    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="16"><tspan fill="#080">&#9679; cudacompat</tspan> '
        '<tspan fill="#777">&#9679; the runtime (source: plain NVRTC)</tspan></text>',
    ]
    for power, label in enumerate(["100 us", "1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"]):
        x = x_of(10.0 ** (power - 4))
        shapes.append(f'<path d="M{x:.0f} 24V{height}" stroke="#ddd"/>')
        shapes.append(f'<text x="{x:.0f}" y="16" text-anchor="middle">{label}</text>')
    for index, row in enumerate(shown):
        y = 42 + 18 * index
        ours, other = (x_of(statistics.median(s)) for s in (row.ours, row.alternative))
        shapes += [
            f'<text x="10" y="{y + 4}">{escape(row.path)}, {row.workload}</text>',
            f'<path d="M{ours:.0f} {y}H{other:.0f}" stroke="#aaa"/>',
            f'<circle cx="{other:.0f}" cy="{y}" r="4" fill="#777"/>',
            f'<circle cx="{ours:.0f}" cy="{y}" r="4" fill="#080"/>',
            f'<text x="{max(ours, other) + 8:.0f}" y="{y + 4}">{rounded(row.gain())}x</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="860" height="{height}" '
        'font-family="sans-serif" font-size="12">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
