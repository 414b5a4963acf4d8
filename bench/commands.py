"""Commands whose time is mostly start-up, beside that of Python with numpy."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import headcore as hc
from data import SHARED, cached
from harness import Row
from headcore.synthetic import Head

ON_PUBLISHED_DATA = {
    "pose, AFLW2000": "pose aflw2000_gt.csv aflw2000_fsanet.csv --protocol aflw2000",
    "pose, BIWI": "pose biwi_openface.npz biwi_openface.npz --protocol biwi "
    "--order pitch,yaw,roll --frame opencv",
    "landmarks, 300-W": "landmarks 300w_spiga.npz 300w_spiga.npz --protocol 300w",
    "landmarks, AFLW2000-3D": "landmarks aflw2000_3d_gt.npz aflw2000_3d_2dasl.npz "
    "--protocol aflw2000-3d --truth-array original --allow-missing",
    "sequences": "sequences made_sequences.npz made_sequences.npz",
}
ON_GENERATED_DATA = {
    "now --help": "now --help",
    "lift, 68 points onto 114k triangles": "lift textured.obj uvs.npy --uv --out lifted.npy",
    "landmark-model, 1,000 shapes": "landmark-model shapes.npy --out model.npz",
    "denoise, 1,000 shapes": "denoise fitted.npz shapes.npy --out denoised.npy",
}


def write_inputs(folder):
    rng, head = np.random.default_rng(0), Head()
    shapes = head.landmarks() + rng.normal(0, 1, (1000, 68, 3))
    np.save(folder / "shapes.npy", shapes)
    hc.LandmarkModel.fit(shapes).save(folder / "fitted.npz")
    mesh = head.mesh(100_000)
    front = mesh.faces[(mesh.vertices[mesh.faces, 2] > 20).all(1)]
    with (folder / "textured.obj").open("w") as file:
        np.savetxt(file, mesh.vertices, "v %.6f %.6f %.6f")
        np.savetxt(file, mesh.vertices[:, :2] / 400 + 0.5, "vt %.6f %.6f")
        np.savetxt(file, np.repeat(front + 1, 2, 1), "f %d/%d %d/%d %d/%d")
    np.save(folder / "uvs.npy", rng.uniform(0.45, 0.55, (68, 2)))


def python(*words, folder=None):
    line = [sys.executable, *words]
    return partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)


def rows():
    calls = {
        "import headcore": python("-c", "import numpy, headcore"),
        "and use a kernel": python("-c", "import numpy, headcore; headcore.surface_distance"),
    }
    for job, command in ON_GENERATED_DATA.items():
        folder = cached("commands", write_inputs)
        calls[job] = python("-m", "headcore", *command.split(), folder=folder)
    for job, command in ON_PUBLISHED_DATA.items() if SHARED else ():
        folder = Path(SHARED, "conformance", "pose" if job.startswith("pose") else "landmarks")
        calls[job] = python("-m", "headcore", *command.split(), folder=folder)
    for job, call in calls.items():
        theirs = {"import numpy": python("-c", "import numpy")}
        yield Row("Start-up", job, call, theirs, every_target=False)
