"""Generate heads and two methods' predictions in the NoW layout, and score them as `now` does."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from headcore.cli import now
from headcore.demo_data import METHODS, write_now_set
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
    return 0 if all(result.complete for result in results.values()) else 1
