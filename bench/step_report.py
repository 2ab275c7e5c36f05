"""The tables and the chart of bench/step.py."""

import json
import math
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from html import escape
from typing import Self

from step_measure import Figures
from step_sides import PEERS
from step_work import Work

MODEL_NAMES = {
    "resnet50": "ResNet-50",
    "mobilenet_v2": "MobileNetV2",
    "efficientnet_b0": "EfficientNet-B0",
    "googlenet": "GoogLeNet",
    "gpt2": "GPT-2 small",
}
COLORS = {"ours": "#1f6feb", "roofline": "#2da44e"}


@dataclass
class Comparison:
    """One part of the benchmark on one model: figures from a single run."""

    part: str
    work: Work
    machine: str
    sides: dict[str, Figures]

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        sides = {name: Figures(**side) for name, side in fields["sides"].items()}
        return cls(fields["part"], Work(**fields["work"]), fields["machine"], sides)

    @property
    def title(self) -> str:
        work = self.work
        name = MODEL_NAMES.get(work.model, work.model)
        size = (
            f"length {work.size}"
            if work.model == "gpt2"
            else f"{work.size}x{work.size}"
        )
        parts = f" in {work.micro_batches}" if work.micro_batches > 1 else ""
        precision = "bf16" if work.autocast else "f32"
        return f"{name}, {precision}, batch {work.batch_size}{parts}, {size}"

    @property
    def medians(self) -> dict[str, float]:
        return {name: statistics.median(s.seconds) for name, s in self.sides.items()}

    def ratio(self, above: str, below: str) -> float:
        """The median over the rounds, within which the machine drifts least."""
        pairs = zip(self.sides[above].seconds, self.sides[below].seconds, strict=True)
        return statistics.median(a / b for a, b in pairs)


def list_ratios(comparison: Comparison) -> list[str]:
    """The ratios that the targets speak of."""
    times, sides, lines = comparison.medians, comparison.sides, []

    def add(text: str, above: str, below: str) -> None:
        if above in times and below in times:
            lines.append(text.format(comparison.ratio(above, below)))

    if comparison.part == "compile":
        add("cold torch.compile takes {:.1f}x our cold time", "inductor", "cold")
        add("cold torch.compile takes {:.1f}x our warm time", "inductor", "warm")
        return lines
    peers = [name for name in PEERS if name in times]
    ours = "ours" if "ours" in times else "backend"
    best = ""
    if peers and ours in times:
        best = min(peers, key=lambda name: comparison.ratio(name, ours))
    add(f"{{:.2f}}x as fast as the fastest peer, {best}", best, ours)
    add("{:.2f}x as fast as eager channels-last", "channels-last", ours)
    add("{:.0%} of the roofline", "roofline", ours)
    add("{:.0%} of peak", "peak", ours)
    add("for any shape, {:.2f}x the time", "dynamic", ours)
    add("through torch.compile, {:.2f}x the time", "backend", "ours")
    peaks = {name: side.peak_bytes for name, side in sides.items() if side.peak_bytes}
    if "ours" in peaks and "eager" in peaks:
        lines.append(f"{peaks['ours'] / peaks['eager']:.2f}x the memory of eager")
    return lines


def format_table(comparison: Comparison) -> str:
    medians = comparison.medians
    first = next(iter(medians))
    rows = [
        f"### {comparison.part}: {comparison.title} ({comparison.machine})\n",
        "| Side | Median | Range | Time over the first's | Peak memory | Difference |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for name, side in comparison.sides.items():
        cells = [
            side.label,
            f"{1000 * medians[name]:,.0f} ms",
            f"{1000 * min(side.seconds):,.0f} to {1000 * max(side.seconds):,.0f}",
            f"{comparison.ratio(name, first):.2f}",
            "" if side.peak_bytes is None else f"{side.peak_bytes / 2**20:,.0f} MiB",
            "" if side.difference is None else f"{side.difference:.0e}",
        ]
        rows.append(f"| {' | '.join(cells)} |")
    ratios = (f"- {line}" for line in list_ratios(comparison))
    notes = (f"```\n{s.note}\n```\n" for s in comparison.sides.values() if s.note)
    return "\n".join([*rows, "", *ratios, "", *notes])


def draw_chart(comparisons: Sequence[Comparison]) -> str:
    """A panel of bars for each model, two panels abreast."""
    panel_width, label_width, bar_width, line = 440, 225, 150, 19
    bars = [
        {name: time for name, time in c.medians.items() if name != "peak"}
        for c in comparisons
    ]
    panel_height = line * (max(map(len, bars)) + 2)
    width = panel_width * min(len(bars), 2)
    height = panel_height * math.ceil(len(bars) / 2) + 2 * line

    def text(x: float, y: float, content: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'

    caption = f"Seconds for a step with the optimizer, on {comparisons[0].machine}"
    shapes = [
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(10, line, caption, 'fill="#57606a"'),
    ]
    for index, (comparison, times) in enumerate(zip(comparisons, bars, strict=True)):
        x, y = panel_width * (index % 2), panel_height * (index // 2) + 2.5 * line
        shapes.append(text(x + 10, y, comparison.title, 'font-weight="bold"'))
        x += label_width
        for name, time in sorted(times.items(), key=lambda bar: bar[1]):
            y += line
            length = bar_width * time / max(times.values())
            shapes += [
                text(x, y, comparison.sides[name].label, 'text-anchor="end"'),
                f'<rect x="{x + 6}" y="{y - 11:.0f}" width="{length:.0f}" height="14" '
                f'fill="{COLORS.get(name, "#afb8c1")}"/>',
                text(x + length + 11, y, f"{time:.2f}"),
            ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" '
            f'height="{height}" font-family="sans-serif" font-size="12">',
            *shapes,
            "</svg>\n",
        ]
    )
