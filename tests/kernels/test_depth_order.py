import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import headcore as hc
from headcore import reference
from headcore.synthetic import Head

PARTNERS = ["neighbours", "dad"]


@pytest.mark.parametrize("partners", PARTNERS)
@pytest.mark.parametrize(("size", "n"), [(2, 1), (6, 5), (130, 1), (900, 5), (900, 12)])
def test_matches_the_twin(simd_target, partners, size, n):
    rng = np.random.default_rng(size)
    truth = rng.normal(size=(size, 3))
    prediction = truth + rng.normal(0, 0.2, truth.shape)
    assert hc.z_accuracy(truth, prediction, n, partners) == reference.z_accuracy(
        truth, prediction, n, partners
    )


@given(
    seed=st.integers(0, 999),
    size=st.integers(7, 400),
    span=st.integers(1, 7),
    partners=st.sampled_from(PARTNERS),
)
def test_ties_go_to_the_lower_index(seed, size, span, partners):
    truth, prediction = np.random.default_rng(seed).integers(0, span, (2, size, 3))
    assert hc.z_accuracy(truth, prediction, 5, partners) == reference.z_accuracy(
        truth, prediction, 5, partners
    )


def test_only_neighbours_see_local_noise():
    truth = Head.random(np.random.default_rng(0)).mesh(4000).vertices
    noisy = truth + np.random.default_rng(1).normal(0, 1, truth.shape)
    assert hc.z_accuracy(truth, 3 * truth + 7) == 1
    assert hc.z_accuracy(truth, noisy, partners="dad") > 0.97
    assert hc.z_accuracy(truth, noisy) < 0.85


@pytest.mark.parametrize(
    ("prediction", "options", "message"),
    [
        (np.ones((8, 3)), {}, "must correspond"),
        (np.full((9, 3), np.nan), {}, "prediction: row 0"),
        (np.ones((9, 3)), {"n": 9}, "n must"),
        (np.ones((9, 3)), {"n": -1}, "n must"),
        (np.ones((9, 3)), {"partners": "official"}, "partners must"),
    ],
)
def test_bad_input_is_named(prediction, options, message):
    with pytest.raises(ValueError, match=message):
        hc.z_accuracy(np.eye(9, 3), prediction, **options)
