"""Validate by the NoW protocol inside a PyTorch training loop. Needs torch.

A linear model learns to turn a head's landmarks into its mesh. headcore runs in the DataLoader's
workers, to align each training head, and in the main process, to score against prepared scans.
"""

import numpy as np
import torch

import headcore as hc
from headcore.synthetic import Head, scan_of

TEMPLATE, TEMPLATE_LANDMARKS = Head().mesh(2500), Head().landmarks()
PLACES = hc.MeshIndex(TEMPLATE).closest(TEMPLATE_LANDMARKS)
LANDMARK_INDICES = np.column_stack([PLACES.faces, PLACES.barycentric])


def example(head):
    """Return a head's landmarks and vertices as offsets from the template, in its frame."""
    fit = hc.umeyama(head.landmarks(), TEMPLATE_LANDMARKS)
    landmarks = fit.apply(head.landmarks()) - TEMPLATE_LANDMARKS
    vertices = fit.apply(head.mesh(2500).vertices) - TEMPLATE.vertices
    return torch.tensor(landmarks).float().ravel(), torch.tensor(vertices).float().ravel()


class TrainingHeads(torch.utils.data.Dataset):
    def __len__(self):
        return 256

    def __getitem__(self, number):
        return example(Head.random(np.random.default_rng(number)))


def main():
    rng = np.random.default_rng(1000)
    heads = {f"person{number}": Head.random(rng) for number in range(4)}
    scans = {name: hc.NowScan(*scan_of(head, rng)) for name, head in heads.items()}  # prepared once

    torch.manual_seed(0)
    model = torch.nn.Linear(TEMPLATE_LANDMARKS.size, TEMPLATE.vertices.size)
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    loader = torch.utils.data.DataLoader(TrainingHeads(), 16, shuffle=True, num_workers=2)
    for epoch in range(4):
        for landmarks, vertices in loader:
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(model(landmarks), vertices).backward()
            optimiser.step()

        predictions = {}
        for name, head in heads.items():
            vertices = model(example(head)[0]).reshape(-1, 3) + torch.tensor(TEMPLATE.vertices)
            predictions[f"{name}/selfie/0.jpg"] = hc.Mesh(vertices, TEMPLATE.faces)  # a tensor
        result = hc.evaluate_now(scans, predictions, landmark_indices=LANDMARK_INDICES, workers=2)
        print(f"epoch {epoch}: median {result.overall['median']:.3f} mm, {result.counts}")


if __name__ == "__main__":
    main()
