"""Time, peak memory and disk as a set grows, printed as Markdown."""

import shutil
import time
from pathlib import Path

import headcore as hc
from data import SHARED, frame_set, now_sets, real_set
from harness import RESULTS
from protocols import headcore


def report(job, *words, and_report=False):
    start = time.perf_counter()
    done = headcore(*words, workers=2)()
    seconds = time.perf_counter() - start
    disk = sum(path.stat().st_size for path in RESULTS.rglob("*") if path.is_file())
    print(
        f"| {job} | {seconds:.1f} s | {done['peak MB']:.0f} MB | {disk / 1e6:.0f} MB |", flush=True
    )
    if and_report:
        start = time.perf_counter()
        (page, *_) = hc.write_report(done["out"], done["out"])
        size = page.stat().st_size / 1e6
        print(f"| Its report | {time.perf_counter() - start:.1f} s | | {size:.1f} MB |", flush=True)
        start = time.perf_counter()
        hc.compare(done["out"], done["out"])
        print(f"| Comparing two such runs | {time.perf_counter() - start:.1f} s | | |", flush=True)
    shutil.rmtree(RESULTS)


def main():
    shutil.rmtree(RESULTS, ignore_errors=True)
    print("| Job, on two workers | Time | Peak memory | Written |\n|---|---|---|---|")
    for frames in (2000, 20_000):
        folder = frame_set(frames)
        report(
            f"`scans`, {frames:,} frames of 20k vertices",
            "scans",
            folder / "pairs.csv",
            and_report=frames > 2000,
        )
    for name, root in now_sets():
        words = (
            "--dataset_folder",
            root / "dataset",
            "--predicted_mesh_folder",
            root / "predictions",
        )
        report(f"`now`, 360 images, {name}", "now", *words, and_report="FLAME" in name)
    for items in (431, 4312) if SHARED else ():
        root, checkout = (
            real_set("dad", f"--items={items}"),
            Path(SHARED, "conformance/dad/checkout"),
        )
        report(
            f"`dad`, {items:,} items",
            "dad",
            root / "submission.json",
            root / "ground_truth.json",
            "--checkout",
            checkout,
        )


if __name__ == "__main__":
    main()
