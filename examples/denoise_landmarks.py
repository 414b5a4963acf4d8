"""Landmark scans through their texture, and denoise the result with a PCA model.

This follows the experiment of Papaioannou 2019 on generated faces: 100 people, each neutral and
with six expressions; 80 train the model and 20 validate it. A simulated detector stands in for the
real one: it finds each point in the texture image with a Gaussian error.

    python examples/denoise_landmarks.py [--ict FILE]
"""

import argparse

import numpy as np

import headcore as hc
from headcore.metrics.landmarks import REGIONS
from headcore.synthetic import EXPRESSIONS, Head, random_pose

PEOPLE, TRAINING = 100, 80
IMAGE_SIZE = (1024, 512)
DETECTOR_ERROR = 4.0  # pixels along each axis

# ICT-FaceKit's blend shapes for each expression, by the start of their names.
BLENDS = {
    "neutral": (),
    "happy": ("mouthSmile", "cheekSquint"),
    "sad": ("mouthFrown", "browInnerUp"),
    "surprised": ("jawOpen", "browOuterUp", "browInnerUp", "eyeWide"),
    "angry": ("browDown", "mouthPress", "eyeSquint"),
    "disgusted": ("noseSneer", "mouthUpperUp"),
    "afraid": ("mouthStretch", "browInnerUp", "eyeWide"),
}


def generated_people(rng):
    """Yield each person as a function from an expression to landmarks and a maker of the mesh."""
    while True:

        def showing(expression, head=Head.random(rng)):  # noqa: B008
            face = head.showing(expression, rng.uniform(0.6, 1.2))
            return face.landmarks(), face.mesh

        yield showing


def ict_people(rng, path):
    """Yield people likewise from the ICT-FaceKit model."""
    with np.load(path) as file:
        model = dict(file)
    identity, blends = model["identity"].astype("f4"), model["expression"].astype("f4")
    moves = {
        expression: blends[[str(n).startswith(starts) for n in model["expression_names"]]].sum(0)
        for expression, starts in BLENDS.items()
    }
    while True:
        weights = rng.normal(size=len(identity)).astype("f4")

        def showing(expression, rest=model["vertices"] + np.tensordot(weights, identity, 1)):  # noqa: B008
            vertices = rest + rng.uniform(0.4, 0.9) * moves[expression]
            return vertices[model["landmarks68"]], lambda: hc.Mesh(vertices, model["faces"])

        yield showing


def unwrap(points, centre):
    """Return UV coordinates: the longitude and latitude about `centre`."""
    x, y, z = (points - centre).T
    turns = np.column_stack([np.arctan2(x, z) / 2, np.arctan2(y, np.hypot(x, z))]) / np.pi
    return turns + 0.5


def detect_and_lift(mesh, landmarks, rng):
    """Give the mesh a UV map, find the landmarks in it with some error, and lift them."""
    centre = landmarks[[0, 16]].mean(0)
    mesh.uvs = unwrap(mesh.vertices, centre)
    # Leave out the seam at the back, and the skin inside eyelids and lips, which faces inwards.
    (du, dv), (eu, ev) = np.diff(mesh.uvs[mesh.faces], axis=1).transpose(1, 2, 0)
    seen = (du * ev > dv * eu) & (np.abs(du) + np.abs(eu) < 0.25)
    mesh.uv_faces = np.where(seen[:, None], mesh.faces, -1)
    u, v = unwrap(landmarks, centre).T
    pixels = np.column_stack([u, 1 - v]) * IMAGE_SIZE - 0.5
    return hc.lift_landmarks(pixels + rng.normal(0, DETECTOR_ERROR, (68, 2)), mesh, IMAGE_SIZE)


def experiment(people, rng):
    """Return the results before and after denoising."""
    training, truth, lifted, scans = [], [], [], []
    for number in range(PEOPLE):
        person = next(people)
        for expression in EXPRESSIONS:
            landmarks, make_mesh = person(expression)
            pose = random_pose(rng, 8, 20)  # every scan is in a frame of its own
            if number < TRAINING:
                training.append(pose.apply(landmarks))
                continue
            mesh = make_mesh()
            truth.append(pose.apply(landmarks))
            lifted.append(pose.apply(detect_and_lift(mesh, landmarks, rng).points))
            scans.append(hc.Mesh(pose.apply(mesh.vertices), mesh.faces))

    model = hc.LandmarkModel.fit(training, components=30)
    versions = {
        "lifted": lifted,
        "denoised": model.denoise(lifted),
        "and snapped": model.denoise(lifted, surface=scans),
    }
    labels = {"expression": EXPRESSIONS * (PEOPLE - TRAINING)}
    return {
        name: hc.evaluate_landmarks(truth, points, protocol="scans", labels=labels)
        for name, points in versions.items()
    }


def print_table(results):
    def line(title, cells):
        print(f"{title:16}" + "".join(f"{cell:>15}" for cell in cells))

    def errors(title, scores):
        line(title, [f"{each['mean_error']:.2f} ({each['std']:.2f})" for each in scores])

    overall = [result.overall for result in results.values()]
    line("mm, mean (std)", results)
    for label, values in (("region", REGIONS), ("expression", EXPRESSIONS)):
        for value in values:
            errors(value, [result.groups[label][value] for result in results.values()])
        print()
    errors("all", overall)
    line("within 3 mm", [f"{each['precision_3mm']:.1f}%" for each in overall])
    line("missing points", [f"{each['missing_points']:.0f}" for each in overall])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--ict",
        metavar="FILE",
        help="draw the people from ICT-FaceKit: an .npz of vertices, faces, identity, expression, "
        "expression_names and landmarks68, in millimetres",
    )
    path, rng = parser.parse_args().ict, np.random.default_rng(0)
    print_table(experiment(ict_people(rng, path) if path else generated_people(rng), rng))


if __name__ == "__main__":
    main()
