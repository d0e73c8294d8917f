"""Draws each contender's time as a multiple of the memory floor."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from measure import Result

STYLES = {
    "foothill": ("Foothill", "#1b7f4d"),
    "compile": ("torch.compile", "#d9822b"),
    "eager": ("PyTorch eager", "#5b7fb5"),
    "onednn": ("oneDNN", "#9a9a9a"),
}
WIDEST = 16  # Longer bars are cut off here; their labels tell the rest.


def draw(results: list[Result], title: str, path: Path) -> None:
    figure = Figure(figsize=(9, 1.2 + 0.6 * len(results)), layout="constrained")
    axes = figure.subplots()
    thickness = 0.85 / len(STYLES)
    for position, (contender, (label, colour)) in enumerate(STYLES.items()):
        ratios = {
            row: result.over_floor(contender)
            for row, result in enumerate(results)
            if contender in result.seconds
        }
        if not ratios:
            continue
        places = [row + (position - 1.5) * thickness for row in ratios]
        bars = axes.barh(
            places, [min(ratio, WIDEST) for ratio in ratios.values()], thickness, color=colour, label=label
        )
        axes.bar_label(bars, [f"{ratio:.1f}" for ratio in ratios.values()], padding=2, fontsize=7)
    axes.axvline(1, color="black", linewidth=0.8, linestyle=":")
    axes.set_yticks(
        range(len(results)), [r.name.split("/", 1)[1].replace("/", "\n", 1) for r in results], fontsize=8
    )
    axes.set_ylim(len(results) - 0.4, -0.6)
    axes.set_xlim(0, WIDEST + 1.2)
    axes.set_xlabel("time as a multiple of the memory floor (shorter is better)")
    axes.set_title(title, fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(STYLES), frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "foothill"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
