import sys
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from headcore.io import matlab, numpy_files
from headcore.io.files import FileError
from headcore.io.number_rows import read_number_rows
from headcore.io.poses import read_poses
from headcore.io.tables import read_table


def table(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    return read_table(tmp_path / "a.csv", lambda names: "scan_id" in names, "scan_id")


@pytest.mark.parametrize(
    "text",
    [
        "scan_id,b\n1,x y\n",
        "\ufeffMy scan_id list\r\n\r\nScan ID;B;\r\n;;\r\n 1 ; x y ;\r\n",
        "# scan-id\tb\n# a comment\n1\tx y\nscan-id\tb\n",
        '# scan_id b\n1  "x y"\n',
        "```\nscan_id|b\n1|x y\n```\n",
    ],
)
def test_a_table_is_read_however_it_was_saved(tmp_path, text):
    assert table(tmp_path, text).columns == {"scan_id": ["1"], "b": ["x y"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n", "must name scan_id"),
        ("scan_id,b,B\n", "same name"),
        ("scan_id,b\n1,2,5\n", "line 2: there are more cells"),
        ('scan_id,b\n1,"x\n2,y\n', "quote left open"),
    ],
)
def test_an_unsound_table_is_refused(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        table(tmp_path, text)


def test_number_rows_keep_their_headings_and_skip_text(tmp_path):
    (tmp_path / "a.txt").write_text("part;Index;Weight\nlip;4;0,5\nlip;7;\n")
    values, names = read_number_rows(tmp_path / "a.txt")
    assert names == ["index", "weight"]
    assert_array_equal(values, [[4, 0.5], [7, np.nan]])


@pytest.mark.parametrize(
    "text",
    [
        "id,yaw,pitch,roll\na,1.5,-20,1030.5\n",
        "yaw, pitch, roll of run 3\n\nRoll (°);Pitch (°);Yaw (°);Image\n1.030,5;\u221220;1,5;a\n",
        ",yaw,pitch,roll\na,1.5,-20,1030.5\nMean,1.5,-20,1030.5\n",
        "photo,gt_yaw,gt_pitch,gt_roll,pred_yaw,pred_pitch,pred_roll\na,1.5,-20,1030.5,0.,0.,0.\n",
        "a 1.5 -20 1030.5\n",
    ],
)
def test_poses_keep_their_ids_and_columns(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    records = read_poses(tmp_path / "a.csv", "truth").records
    assert (records.names, records.values.tolist()) == (["a"], [[1.5, -20, 1030.5]])


def test_arrays_read_back_in_any_order_and_byte_order(tmp_path):
    array = np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3))
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "a.npz", a=array, b=[1])
    assert_array_equal(numpy_files.read_npy(tmp_path / "a.npy"), array)
    assert list(numpy_files.read_npz(tmp_path / "a.npz", ["a", "c"])) == ["a"]
    assert numpy_files.npz_headers(tmp_path / "a.npz")["a"].shape == (2, 3)


def test_pickles_and_truncated_arrays_are_refused(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.array([{}]))
    with pytest.raises(FileError, match="never loaded"):
        numpy_files.read_npy(path)
    np.save(path, np.zeros(9))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(FileError, match="truncated"):
        numpy_files.read_npy(path)
    with pytest.raises(FileError, match="not a sound ZIP"):
        numpy_files.read_npz(path)


def test_files_that_inflate_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(numpy_files, "MAX_INFLATED_BYTES", 4096)
    monkeypatch.setattr(matlab, "MAX_BYTES", 4096)
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.npy", bytes(5000))
    savemat(tmp_path / "a.mat", {"a": np.zeros(5000)}, do_compression=True)
    with pytest.raises(FileError, match="inflates"):
        numpy_files.read_npz(tmp_path / "a.npz")
    with pytest.raises(FileError, match="inflates"):
        matlab.read_matrices(tmp_path / "a.mat", ["a"])


def test_mat_files_must_hold_numbers_and_need_the_extra(tmp_path, monkeypatch):
    savemat(tmp_path / "a.mat", {"Pose_Para": {"yaw": 1}})
    with pytest.raises(ValueError, match="no numeric variable Pose_Para"):
        read_poses(tmp_path, "truth")
    monkeypatch.setitem(sys.modules, "scipy.io", None)
    with pytest.raises(OSError, match="pip install scipy"):
        read_poses(tmp_path, "truth")
