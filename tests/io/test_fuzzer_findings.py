"""The smallest form of each input on which a fuzzer has broken a parser."""

import pytest

import headcore as hc
from headcore.io.matlab import read_matrices

MAT = b"MATLAB 5.0".ljust(124)


def read_mat(path):
    return read_matrices(path, ["Pose_Para"])


@pytest.mark.parametrize(
    ("name", "content", "read", "message"),
    [
        ("a.txt", b"0 1\na.b\nc.d e.f\n", hc.read_landmarks, "no column of numbers"),
        ("a.mat", MAT + b"\0\2IM", read_mat, "version 5 to 7"),
    ],
)
def test_it_is_refused_by_name(tmp_path, name, content, read, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(hc.FileError, match=f"{name}: .*{message}"):
        read(tmp_path / name)
