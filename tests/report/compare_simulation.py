"""How often a 95% interval holds the true difference. Run this file for the table in the docs."""

import math

import numpy as np
from report_data import result_of, result_of_distances

import headcore as hc

SHIFT = 0.02


def means(rng, sizes, skewed=False):
    """Two runs whose true means differ by SHIFT. Each person suits one method better."""
    subjects = np.repeat(np.arange(len(sizes)), sizes)
    suits = rng.exponential(1, len(sizes)) - 1 if skewed else rng.normal(0, 1, len(sizes))
    a = rng.normal(1.5, 0.3, len(sizes))[subjects] + rng.normal(0, 0.1, len(subjects))
    b = a + SHIFT + 0.1 * suits[subjects] + rng.normal(0, 0.1, len(subjects))
    labels = {"subject": list(map(str, subjects))}
    return result_of(a, labels=labels), result_of(b, labels=labels), SHIFT


def medians(rng, people):
    """Two runs of log-normal distances, whose true pooled medians are 1 and 1 + SHIFT."""
    subjects = np.repeat(np.arange(people), 3)
    hardness = rng.normal(0, 0.2, people)[subjects, None]
    a, b = (
        np.exp(hardness + rng.normal(0, 0.1, people)[subjects, None])
        * rng.lognormal(math.log(median), 0.8, (len(subjects), 200))
        for median in (1, 1 + SHIFT)
    )
    return result_of_distances(a, subjects), result_of_distances(b, subjects), SHIFT


CASES = {
    "mean, 20 subjects of 18 items": (lambda rng: means(rng, [18] * 20), None),
    "mean, 6 subjects of 4 items": (lambda rng: means(rng, [4] * 6), None),
    "mean, 100 subjects of 5 items": (lambda rng: means(rng, [5] * 100), None),
    "mean, 20 subjects of 2 to 40 items": (lambda rng: means(rng, range(2, 42, 2)), None),
    "mean, 20 subjects of 18 items, skewed": (lambda rng: means(rng, [18] * 20, True), None),
    "pooled median, 20 subjects of 3 items": (lambda rng: medians(rng, 20), None),
    "mean, 20 subjects of 18 items, by item": (lambda rng: means(rng, [18] * 20), "item"),
}


def coverage(case, trials):
    make, by = CASES[case]
    held = 0
    for trial in range(trials):
        a, b, truth = make(np.random.default_rng([1, trial]))
        (found,) = hc.compare(a, b, by=by, seed=trial).differences
        held += found.low <= truth <= found.high
    return held / trials


if __name__ == "__main__":
    for case in CASES:
        print(f"| {case} | {coverage(case, 2000):.1%} |", flush=True)
