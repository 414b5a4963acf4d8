"""Fuzz the parsers, from generated seeds. A parser may raise ValueError, and nothing else."""

import argparse
import io
import json
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
NATIVE = ("obj", "ply", "json")
POINTS = np.random.default_rng(0).normal(0, 50, (7, 3)).round(2)
PLY = (
    "ply\nformat {} 1.0\ncomment c\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
)


def lines(template, rows=POINTS):
    return "".join(template.format(*row, i=i + 1) + "\n" for i, row in enumerate(rows.tolist()))


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def seeds(name):
    from scipy.io import savemat

    arrays = {"lmk_face_idx": np.arange(7), "lmk_b_coords": np.full((7, 3), 1 / 3, order="F")}
    body = {"landmarks": {"points": POINTS.tolist()}, "labels": [{"label": "chin", "mask": [0, 1]}]}
    group = {"label": "leye", "landmarks": [{"point": [1, None]}, {"point": [2, 3]}]}
    triangle = np.eye(3, dtype="<f4").tobytes() + b"\3" + np.arange(3, dtype="<i4").tobytes()
    pose = {"Pose_Para": np.zeros((1, 7)), "pt3d_68": POINTS.T}
    return {
        "obj": [lines("v {} {} {} 1 0 0") + "vt .5 1e-2\n# c\nf 1/1 2/1/3 \\\n -1//2 4.0\r\n"],
        "ply": [
            PLY.format("ascii") + lines("{} {} {}", POINTS[:3]) + "4 0 1 2 0\n",
            *(
                PLY.format(f"binary_{order}_endian").encode() + triangle
                for order in ("big", "little")
            ),
        ],
        "json": [
            json.dumps([{"id": 'a"', "v": POINTS.tolist(), "o": {"k": [None]}}]),
            '{"a": {"v": [NaN]}}',
        ],
        "rows": [
            lines("{} {} {}"),
            "Title\nname;x;y;z\n" + lines("p{i};{};{};{}"),
            lines('{i},"{}",{},{}'),
        ],
        "table": [
            "Title\nname,scan,mesh,kind\n" + lines('n{i},a\\b.obj,"c,d.ply",{}'),
            "id;yaw (deg);pitch;roll\n" + lines("img{i}.jpg;{};{};{}"),
            "id\tpoint\tx\ty\tz\n" + lines("a\t{i}\t{}\t{}\t{}"),
            "id,x0,y0,x1,y1\n" + lines("{i},{},{},{},1"),
        ],
        "list": ["Images\n" + lines("subject/selfie/IMG_{i}.jpg")],
        "pp": ["<!DOCTYPE P>\n<P>\n" + lines('<point x="{}" y="{}" z="{}" name="{i}"/>') + "</P>"],
        "pts": ["version: 1\nn_points: 7\n{\n" + lines("{} {}") + "}\n"],
        "ljson": [
            json.dumps(content)
            for content in (
                {"version": 1, "groups": [group]},
                {"version": 2} | body,
                {"version": 3, "groups": {"LJSON": body}},
            )
        ],
        "numpy": [
            saved(np.save, POINTS),
            saved(np.savez, **arrays),
            saved(np.savez_compressed, **arrays),
        ],
        "pickle": [
            saved(np.save, arrays),
            *(pickle.dumps(arrays, protocol) for protocol in (0, 2, 4, 5)),
        ],
        "mat": [saved(savemat, pose, do_compression=compressed) for compressed in (False, True)],
    }[name]


def python_readers():
    """Return each parser's readers, with the file suffix that each needs."""
    from headcore.io import landmark_sets, landmarks, matlab, pickles, poses, vertex_sets
    from headcore.protocols import now
    from headcore.protocols.scans import pairs

    return {
        "rows": [
            (".txt", r)
            for r in (landmarks.read_landmarks, vertex_sets.embedding, vertex_sets.read_mask)
        ],
        "table": [
            (".csv", pairs.from_pairs_file),
            (".csv", lambda path: poses.read_poses(path, "truth")),
            (".csv", lambda path: landmark_sets.read_landmark_sets(path, "truth")),
        ],
        "list": [(".txt", now.read_image_list)],
        **{suffix: [(f".{suffix}", landmarks.read_landmarks)] for suffix in ("pp", "pts", "ljson")},
        "numpy": [(".npy", landmarks.read_landmarks), (".npz", vertex_sets.embedding)],
        "pickle": [(".pkl", pickles.read_pickled_arrays), (".pkl", vertex_sets.embedding)],
        "mat": [(".mat", lambda path: matlab.read_matrices(path, ["Pose_Para", "pt3d_68"]))],
    }


def fuzz_python(name, folder, flags):
    import atheris

    with atheris.instrument_imports(include=["headcore"]):
        readers = python_readers()[name]
    warnings.simplefilter("ignore")

    def one_input(data):
        for suffix, read in readers:
            path = folder / f"{name}-input{suffix}"
            path.write_bytes(data)
            try:
                read(path)
            except ValueError:
                continue

    atheris.Setup([sys.argv[0], *flags], one_input)
    atheris.Fuzz()


def build_native(folder):
    flags = "-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
    options = [
        "-DHEADCORE_FUZZERS=ON",
        "-DCMAKE_CXX_COMPILER=clang++",
        f"-DCMAKE_CXX_FLAGS={flags}",
    ]
    subprocess.run(
        ["cmake", "-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=None", *options], check=True
    )
    subprocess.run(["cmake", "--build", folder, "--parallel", str(os.cpu_count())], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the builds, the corpora and any findings")
    parser.add_argument("parsers", nargs="*")
    parser.add_argument("--seconds", type=int, default=600, help="per parser")
    arguments = parser.parse_args()
    folder, names = arguments.folder, arguments.parsers or [*NATIVE, *python_readers()]
    if len(names) > 1:  # a fuzzer ends its process, so each needs its own
        again = [sys.executable, __file__, f"--seconds={arguments.seconds}", folder]
        return max(abs(subprocess.call([*again, name])) for name in names)

    (name,) = names
    (folder / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(name)):
        (folder / name / f"seed{number}").write_bytes(
            seed if isinstance(seed, bytes) else seed.encode()
        )
    flags = [
        str(folder / name),
        f"-max_total_time={arguments.seconds}",
        f"-artifact_prefix={folder / name}-",
        "-timeout=20",
    ]
    if name not in NATIVE:
        return fuzz_python(name, folder, flags)
    build_native(folder / "native")
    return subprocess.call([folder / f"native/cpp/fuzz_{name}", *flags])


if __name__ == "__main__":
    sys.exit(main())
