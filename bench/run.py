"""Time headcore beside its peers, and print the ratios as Markdown."""

import argparse
import importlib
import importlib.metadata
import json
import os
import platform
import re
import sys
from pathlib import Path

# One thread on each side. Libraries read these when they are imported.
for variable in ("OMP", "OPENBLAS", "MKL", "IGL", "TBB"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"

import headcore as hc  # noqa: E402
from harness import ALL_CPUS, best_times, timed  # noqa: E402

SUITES = ("kernels", "files", "protocols", "commands", "metrics", "survey")
PACKAGES = "numpy scipy fcpw libigl open3d point-cloud-utils pykdtree napf trimesh pyminiply"


def machine():
    info = Path("/proc/cpuinfo")
    fields = (
        re.findall(r"^(?:model name|cpu family)\s*: (.*)", info.read_text(), re.M)
        if info.exists()
        else []
    )
    cpu = f"{fields[1]} (family {fields[0]})" if len(fields) > 1 else platform.processor()
    installed = {
        each.name.lower().replace("_", "-"): each.version
        for each in importlib.metadata.distributions()
    }
    versions = ", ".join(
        f"{name} {installed[name]}" for name in PACKAGES.split() if name in installed
    )
    ours = f"headcore {hc.__version__} ({hc.simd_target()})"
    return f"{ours}, {cpu}, Python {platform.python_version()}, {versions}"


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def on_target(target, call):
    """Time a call, or the command that it starts, on a narrower vector target."""
    widest = hc.simd_target()
    hc.set_simd_target(target)
    os.environ["HEADCORE_SIMD"] = target
    try:
        first = timed(call)
        return first if first > 3 else best_times({"headcore": call})["headcore"]
    finally:
        hc.set_simd_target(widest)
        os.environ["HEADCORE_SIMD"] = widest


def measure(row, narrower):
    times = best_times({"headcore": row.ours, **row.peers})
    ours = times.pop("headcore")
    return {
        "group": row.group,
        "job": row.job,
        "ours": ours,
        "peers": times,
        "ratio": min(times.values()) / ours if times else None,
        "target": row.target,
        "narrower": {name: on_target(name, row.ours) for name in narrower if row.every_target},
    }


def line(record):
    cells = [record["group"], record["job"], duration(record["ours"]), "", "", "", ""]
    if peers := record["peers"]:
        peer, target = min(peers, key=peers.get), record["target"]
        cells[3:] = [
            f"{duration(peers[peer])} ({peer})",
            f"{record['ratio']:#.3g}",
            "" if target is None else f"{target:g}" + " **missed**" * (record["ratio"] < target),
            ", ".join(f"{peers[peer] / ours:.1f}" for ours in record["narrower"].values()),
        ]
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--match", default="", help="only rows whose group and job match this")
    parser.add_argument("--json", type=Path, help="also save every peer's time here")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(ALL_CPUS)})  # some peers start a thread per CPU whatever is asked
    records = []
    narrower = hc.simd_targets()[: hc.simd_targets().index(hc.simd_target())][::-1]
    print(machine(), end="\n\n")
    print(f"| Group | Job | headcore | Fastest peer | Ratio | Target | On {', '.join(narrower)} |")
    print("|---|---|---|---|---|---|---|")
    for suite in arguments.suites or SUITES:
        for row in importlib.import_module(suite).rows():
            if re.search(arguments.match, f"{row.group} {row.job}"):
                records.append(measure(row, [] if suite in ("files", "metrics") else narrower))
                print(line(records[-1]), flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": machine(), "rows": records}, indent=1))


if __name__ == "__main__":
    sys.exit(main())
