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
from harness import ALL_CPUS, best_times  # noqa: E402

SUITES = ("kernels", "files", "protocols", "metrics", "survey")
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


def measure(row):
    times = best_times({"headcore": row.ours, **row.peers})
    record = {
        "group": row.group,
        "job": row.job,
        "ours": times.pop("headcore"),
        "target": row.target,
    }
    return record | {
        "peers": times,
        "ratio": min(times.values()) / record["ours"] if times else None,
    }


def line(record):
    cells = [record["group"], record["job"], duration(record["ours"]), "", "", ""]
    if peers := record["peers"]:
        peer, target = min(peers, key=peers.get), record["target"]
        goal = "" if target is None else f"{target:g}x" + " **missed**" * (record["ratio"] < target)
        cells[3:] = f"{duration(peers[peer])} ({peer})", f"{record['ratio']:.1f}x", goal
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--match", default="", help="only rows whose group and job match this")
    parser.add_argument("--json", type=Path, help="also save every peer's time here")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(ALL_CPUS)})  # some peers start a thread per CPU whatever is asked
    records = []
    print(machine(), end="\n\n| Group | Job | headcore | Fastest peer | Ratio | Target |\n")
    print("|---|---|---|---|---|---|")
    for suite in arguments.suites or SUITES:
        for row in importlib.import_module(suite).rows():
            if re.search(arguments.match, f"{row.group} {row.job}"):
                records.append(measure(row))
                print(line(records[-1]), flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": machine(), "rows": records}, indent=1))


if __name__ == "__main__":
    sys.exit(main())
