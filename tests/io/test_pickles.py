import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from headcore.io.pickles import read_pickled_arrays

CONTENT = {
    "fortran": np.asfortranarray(np.arange(6.0).reshape(3, 2)),
    "big": np.arange(3, dtype=">u4"),
    "names": np.array(["a", "bcd"]),
    "list": [np.ones(2, "f4"), np.zeros(0)],
    "count": 3,
}


def check(found):
    assert found.keys() == CONTENT.keys()
    for key in ("fortran", "big", "names", "count"):
        assert_array_equal(found[key], CONTENT[key])
    assert [array.tolist() for array in found["list"]] == [[1, 1], []]


@pytest.mark.parametrize("protocol", [0, 2, 3, 4, 5])
def test_arrays_read_back(tmp_path, protocol):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(CONTENT, protocol))
    check(read_pickled_arrays(tmp_path / "a.pkl"))


def test_a_dict_saved_by_numpy_reads_back(tmp_path):
    np.save(tmp_path / "a.npy", CONTENT)
    check(read_pickled_arrays(tmp_path / "a.npy"))


def test_no_other_global_is_called(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "a.pkl").write_bytes(pickle.dumps({"a": Trap()}))
    with pytest.raises(ValueError, match=r"a\.pkl: its pickle names _?io\.open"):
        read_pickled_arrays(tmp_path / "a.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "data",
    [b"", b"hello", pickle.dumps(CONTENT)[:-40], pickle.dumps([1]), pickle.dumps({"a": {1}}),
     b"}N" + b"\x85" * 200_000 + b"Ns.", b"}Va\n" + b"]" * 99_000 + b"a" * 98_999 + b"s."],
    ids=["empty", "text", "truncated", "list", "set", "deep key", "deep value"],
)  # fmt: skip
def test_anything_else_is_refused(tmp_path, data):
    (tmp_path / "a.pkl").write_bytes(data)
    with pytest.raises(ValueError, match=r"a\.pkl: "):
        read_pickled_arrays(tmp_path / "a.pkl")
