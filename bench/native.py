"""The C++ interface beside Python's, and the work of one surface search, printed as Markdown."""

import subprocess
from functools import partial
from pathlib import Path

import headcore as hc
from data import CACHE, count, head_pairs
from harness import best_times

ROOT = Path(__file__).resolve().parent.parent

# Additions, multiplications, comparisons and selections per lane; a fused one counts once.
BOX_OPERATIONS, TRIANGLE_OPERATIONS = 14, 42


def build():
    folder = CACHE / "native"
    subprocess.run(["cmake", "-S", ROOT, "-B", folder], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(
        ["cmake", "--build", folder, "--parallel", "2"], check=True, stdout=subprocess.DEVNULL
    )
    includes = [f"-I{ROOT / 'cpp' / part}" for part in ("include", "src")]
    sources = [ROOT / "bench/native.cpp", folder / "cpp/libheadcore.a"]
    subprocess.run(
        ["c++", "-O2", "-std=c++17", "-pthread", *includes, *sources, "-o", folder / "native"],
        check=True,
    )
    return folder


def main():
    folder = build()
    print(
        "| Job | Python | C++ | Search alone | Boxes a query | Triangles a query | "
        "Lane operations a ns |"
    )
    print("|---|---|---|---|---|---|---|")
    for dense in (False, True):
        for name, points, mesh in list(head_pairs(dense))[:2]:
            hc.write_mesh(folder / "scan.ply", hc.Mesh(points))
            hc.write_mesh(folder / "mesh.ply", mesh)
            output = subprocess.check_output(
                [folder / "native", folder / "scan.ply", folder / "mesh.ply"], text=True
            )
            found = {key: float(value) for key, value in map(str.split, output.splitlines())}
            python = best_times({"headcore": partial(hc.surface_distance, points, mesh)})[
                "headcore"
            ]
            work = found["boxes"] * BOX_OPERATIONS + found["triangles"] * TRIANGLE_OPERATIONS
            cells = [f"{count(len(points))} points, {count(len(mesh.faces))} triangles, {name}"]
            cells += [
                f"{seconds * 1e3:.2f} ms" for seconds in (python, found["surface"], found["search"])
            ]
            cells += [f"{found[kind] / len(points):.0f}" for kind in ("boxes", "triangles")]
            print(f"| {' | '.join(cells)} | {work / found['search'] / 1e9:.0f} |")


if __name__ == "__main__":
    main()
