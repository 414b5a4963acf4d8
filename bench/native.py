"""The C++ interface beside Python's, and the work of one surface search, printed as Markdown."""

import subprocess
from functools import partial
from pathlib import Path

import headcore as hc
from data import count, head_pairs
from harness import CACHE, best_times
from run import duration

ROOT = Path(__file__).resolve().parent.parent

# Additions, multiplications, comparisons and selections per lane; a fused one counts once.
BOX_OPERATIONS, TRIANGLE_OPERATIONS = 14, 41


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


def measured(folder, points, mesh):
    """Return what native.cpp reports: times in seconds, and counts of tests."""
    hc.write_mesh(folder / "scan.ply", hc.Mesh(points))
    hc.write_mesh(folder / "mesh.obj", mesh)
    line = [folder / "native", folder / "scan.ply", folder / "mesh.obj"]
    pairs = (each.rsplit(" ", 1) for each in subprocess.check_output(line, text=True).splitlines())
    return {key: float(value) for key, value in pairs}


def python_calls(folder, points, mesh):
    """Return the same jobs as native.cpp times, by its names for them."""
    ordered, index, seven = hc.SortedPoints(points), hc.MeshIndex(mesh), points[::1000][:7].copy()
    return {
        "Surface distance": partial(hc.surface_distance, points, mesh),
        "Mesh index": partial(hc.MeshIndex, mesh),
        "Search alone": partial(index.distances, ordered),
        "One query, index kept": partial(index.distances, points[:1]),
        "Refinement": partial(hc.refine, ordered, index),
        "Nearest point": lambda: hc.KDTree(mesh.vertices).query(points),
        "5 nearest": lambda: hc.KDTree(mesh.vertices).query(points, 5),
        "Within 5 mm": lambda: hc.KDTree(mesh.vertices).query_ball_point(points, 5),
        "Z5": partial(hc.z_accuracy, mesh.vertices, mesh.vertices),
        "Umeyama, 7 points": partial(hc.umeyama, seven, seven),
        "Read OBJ": partial(hc.read_mesh, folder / "mesh.obj"),
        "Read PLY": partial(hc.read_mesh, folder / "scan.ply"),
    }


def show(rows):
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")
    print()


def main():
    folder, times = build(), {"Job": []}
    work = [["Job", "Search", "Boxes a query", "Triangles a query", "Lane operations a ns"]]
    for dense in (False, True):
        for name, points, mesh in head_pairs(dense):
            found, triangles = measured(folder, points, mesh), f"{count(len(mesh.faces))} triangles"
            operations = found["boxes"] * BOX_OPERATIONS + found["triangles"] * TRIANGLE_OPERATIONS
            work.append(
                [
                    f"{count(len(points))} points, {triangles}, {name}",
                    duration(found["Search alone"]),
                    *(f"{found[kind] / len(points):.0f}" for kind in ("boxes", "triangles")),
                    f"{operations / found['Search alone'] / 1e9:.0f}",
                ]
            )
            if name == "generated":
                times["Job"] += [f"C++, {triangles}", "Python"]
                for job, call in python_calls(folder, points, mesh).items():
                    both = found[job], best_times({job: call})[job]
                    times.setdefault(job, []).extend(map(duration, both))
    show([[job, *cells] for job, cells in times.items()])
    show(work)


if __name__ == "__main__":
    main()
