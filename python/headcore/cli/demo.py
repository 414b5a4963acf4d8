"""Generate heads and two methods' predictions in the NoW layout, score them, and report."""

from __future__ import annotations

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from headcore.cli import now
from headcore.demo_data import METHODS, write_now_set
from headcore.report.extra import INSTALL, has_extra
from headcore.report.page import write_report
from headcore.results.compare import compare
from headcore.results.folder import claim
from headcore.results.text import result_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="headcore-demo", metavar="DIR", help="(default: headcore-demo)"
    )


def run(arguments: Namespace) -> int:
    out, results = Path(arguments.out), {}
    parser = ArgumentParser()
    now.add_arguments(parser)
    with claim(out, "demo"):
        print(f"Generating scans and predictions in {out}", file=sys.stderr)
        write_now_set(out)
        for method in METHODS:
            words = [
                f"--dataset_folder={out / 'dataset'}",
                f"--predicted_mesh_folder={out / method}",
            ]
            words.append(f"--out={out / 'results' / method}")
            print(f"\n$ headcore now {' '.join(words)}", flush=True)
            results[method] = now.score(parser.parse_args([*words, "--quiet"]))
            print(result_text(results[method]), flush=True)
        folders = shlex.join(str(out / "results" / method) for method in METHODS)
        print(f"\n$ headcore compare {folders}\n{compare(*results.values())}", flush=True)
        command = f"headcore report {folders} --out {shlex.quote(str(out))}"
        if has_extra():
            print(f"\n$ {command}", flush=True)
            print(f"Report: {write_report(results, out)[0].absolute()}")
        else:
            print(f"\nFor a report with heat maps, run:\n  {INSTALL}\n  {command}")
    return 0 if all(result.complete for result in results.values()) else 1
