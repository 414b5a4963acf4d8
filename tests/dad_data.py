"""A stand-in for DAD-3DHeads: a generated head with FLAME's vertex count, in the official files."""

import pickle
import zipfile

import numpy as np

import headcore as hc
from headcore.metrics.schemes import in_scheme
from headcore.synthetic import Head, random_pose

FLIP = np.diag([1.0, -1, -1])
TEMPLATE = Head().mesh(70**2)
PLACES = hc.MeshIndex(TEMPLATE).closest(Head().landmarks())
HEAD = np.flatnonzero(TEMPLATE.vertices[:, 2] > 40)[::3]
FACE = HEAD[::2]


def vertices_of(head):
    vertices = head.mesh(70**2).vertices / 1000
    return np.vstack([vertices, vertices[: 5023 - len(vertices)] * 0.9])


def landmarks_of(vertices):
    return np.einsum("kc,kcx->kx", PLACES.barycentric, vertices[TEMPLATE.faces[PLACES.faces]])


def write_checkout(root):
    model, benchmark = (
        root / "model_training/model/static",
        root / "dad_3dheads_benchmark/data/static",
    )
    (model / "flame_indices").mkdir(parents=True)
    benchmark.mkdir(parents=True)
    np.save(model / "head_indices.npy", HEAD)
    np.save(model / "flame_indices/face.npy", FACE)
    with zipfile.ZipFile(benchmark / "flame_mesh_faces.pt", "w") as archive:
        archive.writestr("archive/data/0", TEMPLATE.faces.astype("<i8").tobytes())
    faces, weights = PLACES.faces, PLACES.barycentric
    inner = {"lmk_face_idx": faces[17:], "lmk_b_coords": np.asfortranarray(weights[17:])}
    (benchmark / "flame_static_embedding.pkl").write_bytes(pickle.dumps(inner, 3))
    jaw = {
        "lmk_face_idx": [faces[:17], faces[17:34]],
        "lmk_b_coords": [weights[:17], weights[17:34]],
    }
    np.save(benchmark / "flame_dynamic_embedding.npy", jaw)
    return root


def single(array):
    return np.float32(array).tolist()


def make_item(number):
    """Returns an element of the ground truth, and a prediction for it."""
    rng = np.random.default_rng(number)
    head, view = Head.random(rng), random_pose(rng, 20, 0.02).matrix
    view[2, 3] -= 0.9
    projection = np.array([[900, 0, -300, 0], [0, 900, -250, 0], [0, 0, -1, -0.2], [0, 0, -1, 0]])
    guess = vertices_of(head.rippled(rng, 2))
    clip = np.column_stack([landmarks_of(guess), np.ones(68)]) @ (projection @ view).T
    pixels = clip[:, :2] / clip[:, 3:] * [1, -1] + [0, 500]
    rotation = FLIP @ random_pose(rng, 3, 0).rotation @ view[:3, :3]
    truth = {
        "id": f"image-{number}",
        "bbox": [*(pixels.mean(0) - [90, 140]).astype(int).tolist(), 180, 240],
        "vertices": single(vertices_of(head)),
        "model_view_matrix": single(view),
        "projection_matrix": single(projection),
        "image_height": 500,
        "attributes": {"quality": ["hq", "lq"][number % 2], "standard light": number < 1},
    }
    return truth, {
        "rotation_matrix": single(rotation),
        "68_landmarks_2d": single(pixels),
        "N_landmarks_3d": single(guess @ rotation.T),
        "7_landmarks_3d": single(in_scheme(landmarks_of(guess), 7) @ rotation.T),
    }
