"""Plot the ratios that `run.py --json FILE` saved: plot.py FILE IMAGE."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

rows = [
    row
    for row in json.loads(Path(sys.argv[1]).read_text())["rows"]
    if row["ratio"] and row["target"]
]
groups = list(dict.fromkeys(row["group"] for row in rows))
figure = Figure((7.5, 0.27 * len(groups) + 1.2), layout="constrained")
axes = figure.add_subplot(xscale="log", xlabel="times as fast as the fastest peer; a dot a job")
for label, met, style in (
    ("target met", True, {"color": "#0072b2"}),
    ("missed", False, {"color": "#d55e00", "marker": "x"}),
):
    chosen = [row for row in rows if (row["ratio"] >= row["target"]) == met]
    axes.scatter(
        [row["ratio"] for row in chosen],
        [groups.index(row["group"]) for row in chosen],
        22,
        label=label,
        **style,
    )
ticks = [0.5, 1, 2, 5, 10, 20]
axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
axes.set_yticks(range(len(groups)), groups)
axes.minorticks_off()
axes.invert_yaxis()
axes.axvline(1, color="black", linewidth=0.8)
axes.grid(alpha=0.25)
axes.legend(loc="lower right")
figure.savefig(sys.argv[2], dpi=110)
