"""Reading and writing meshes. Files are in the page cache."""

from functools import partial

import igl
import numpy as np
import trimesh

import headcore as hc
import peers
from data import cached
from harness import CACHE, Row
from headcore.synthetic import Head

PLY = (
    "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
    "element face {}\nproperty list uchar int vertex_indices\nend_header\n"
)


def lines(template, table):
    return (template * len(table)) % tuple(table.ravel().tolist())


def write_files(folder):
    for name, size in (("large", 190_000), ("small", 5000)):
        mesh = Head.random(np.random.default_rng(0)).mesh(size)
        vertices, faces, sizes = mesh.vertices, mesh.faces, (len(mesh.vertices), len(mesh.faces))
        plain = lines("v %.6f %.6f %.6f\n", vertices) + lines("f %d %d %d\n", faces + 1)
        (folder / f"{name}.obj").write_text(plain)
        records = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
        records["count"], records["corners"] = 3, faces
        header = PLY.format("binary_little_endian", *sizes).encode()
        (folder / f"{name}.ply").write_bytes(
            header + vertices.astype("<f4").tobytes() + records.tobytes()
        )
        if name == "large":
            hc.write_mesh(folder / "digits.obj", mesh)
            textured = lines("v %.6f %.6f %.6f 0.8 0.6 0.5\n", vertices)
            textured += lines("vt %.6f %.6f\n", vertices[:, :2] / 300 + 0.5)
            textured += lines("f %d/%d %d/%d %d/%d\n", np.repeat(faces + 1, 2, 1))
            (folder / "textured.obj").write_text(textured)
            text = lines("%.6f %.6f %.6f\n", vertices) + lines("3 %d %d %d\n", faces)
            (folder / "text.ply").write_text(PLY.format("ascii", *sizes) + text)


def plain_read(path, buffer):
    with path.open("rb", 0) as file:
        while file.readinto(buffer):
            pass


def write_new(write, path):
    """Write a file that is not there yet: replacing one would time the file system's flush."""
    write(str(path))
    path.unlink()


def rows():
    folder = cached("files", write_files)
    for name, job, target in [
        ("large.obj", "OBJ", 10),
        ("small.obj", "OBJ", 10),
        ("large.ply", "binary PLY", 1.5),
        ("small.ply", "binary PLY", 1.5),
        ("textured.obj", "OBJ with UVs and colours", 2),
        ("digits.obj", "OBJ with 17 digits", 2),
        ("text.ply", "ASCII PLY", 2),
    ]:
        path = folder / name
        described = f"{job}, {path.stat().st_size / 1e6:.2g} MB"
        yield Row("Read", described, partial(hc.read_mesh, path), peers.mesh_readers(path), target)
        if name.startswith("large"):
            theirs = {"reading the bytes": partial(plain_read, path, bytearray(1 << 17))}
            yield Row("Limit", described, partial(hc.read_mesh, path), theirs)

    mesh = hc.read_mesh(folder / "digits.obj")
    for suffix in (".obj", ".ply"):
        writers = {
            "headcore": lambda path: hc.write_mesh(path, mesh),
            "libigl": lambda path: igl.write_triangle_mesh(path, mesh.vertices, mesh.faces),
            "trimesh": trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export,
        }
        calls = {
            name: partial(write_new, write, CACHE / f"written{suffix}")
            for name, write in writers.items()
        }
        yield Row("Write", f"{suffix[1:].upper()}, 190k vertices", calls.pop("headcore"), calls, 2)
