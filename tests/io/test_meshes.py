import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import headcore as hc
from headcore.synthetic import Head

SQUARE = "v 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 -2\n"
CORNERS = [[0, 0, 0], [1.5, 0, 0], [1.5, 1, 0], [0, 1, -2]]
FAN = [[0, 1, 2], [0, 2, 3]]
PLY = (
    "ply\nformat {} 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
)
TEXT_PLY = PLY.format("ascii") + SQUARE.replace("v ", "") + "4 0 1 2 3\n"


def binary_ply(order="<", corners=(0, 1, 2, 3)):
    header = PLY.format("binary_little_endian" if order == "<" else "binary_big_endian")
    layout = f"{order}12fB{len(corners)}i"
    return header.encode() + struct.pack(layout, *np.ravel(CORNERS), len(corners), *corners)


@pytest.fixture
def read(tmp_path):
    def read(content, name="mesh.obj", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return hc.read_mesh(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "f 1 2 3 4",
        "f 1 2 3 4\n" + SQUARE,
        "\ufeff" + SQUARE + "g\nf -4 -3 -2 -1 # the end",
        SQUARE.replace("\n", " 255 0 0\r\n") + "f 1/4/1 2//1 3/ 4/-1/\r\n",
        SQUARE.replace(" ", "\t ").replace("v", "  v") + "\n \nf 1.0 2 3e0 +4\n",
        SQUARE + "# C:\\scans\\\nf 1 2 \\\n 3\\\r\n4\n",
        (SQUARE + "f 1 2 3 4\n").replace("\n", "\r"),
        "# mixed endings\n" + SQUARE.replace("\n", "\r") + "f 1 2 3 4\r\r\n",
        SQUARE.replace("v 0 0 0", f"v 0.{'0' * 400}1e5 1e-400 0") + "f 1 2 3 4",
    ],
)
def test_obj_dialects_read_alike(read, text):
    mesh = read(text, "Mesh.OBJ")
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (CORNERS, FAN)


@pytest.mark.parametrize(
    "content",
    [
        TEXT_PLY,
        TEXT_PLY.replace("\n", " \r\n\r\n"),
        TEXT_PLY.upper(),
        TEXT_PLY.replace("\n", "\r"),
        binary_ply(),
        binary_ply(">") + b"\n",
    ],
)
def test_ply_dialects_read_alike(read, content):
    mesh = read(content, "mesh.ply")
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (CORNERS, FAN)


@given(st.lists(st.floats(-1e140, 1e140), min_size=1, max_size=30), st.integers(0, 25))
def test_numbers_are_rounded_as_python_rounds_them(tmp_path_factory, values, digits):
    words = [
        form.format(v, digits) for v in values for form in ("{0!r}", "{0:.{1}f}", "{0:+.{1}E}")
    ]
    path = tmp_path_factory.getbasetemp() / "numbers.obj"
    path.write_text("".join(f"v {word} 0 1e-999\n" for word in words))
    assert (
        hc.read_mesh(path).vertices.tobytes()
        == np.array([[float(w), 0, 0] for w in words]).tobytes()
    )


def test_plain_decimals_of_every_length_are_rounded_correctly(read):
    rng = np.random.default_rng(0)
    digits = ["".join(map(str, rng.integers(0, 10, size))) for size in rng.integers(1, 22, 6000)]
    cuts = [rng.integers(0, len(word) + 1) for word in digits]
    words = [f"-{word[:cut]}.{word[cut:]}" for word, cut in zip(digits, cuts, strict=True)]
    mesh = read("".join(f"v {word} 0 0\n" for word in words))
    assert mesh.vertices[:, 0].tolist() == list(map(float, words))


@pytest.mark.parametrize("name", ["mesh.obj", "mesh.PLY"])
@pytest.mark.parametrize("coloured", [False, True])
def test_a_mesh_larger_than_the_buffer_reads_back_to_the_bit(tmp_path, name, coloured):
    mesh = Head.random(np.random.default_rng(0)).mesh(12_000)
    colours = np.full(mesh.vertices.shape, 200) if coloured else None
    hc.write_mesh(tmp_path / name, mesh, colours=colours)
    back = hc.read_mesh(tmp_path / name)
    assert_array_equal(back.vertices, mesh.vertices)
    assert_array_equal(back.faces, mesh.faces)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_continued_lines_survive_the_end_of_the_buffer(read, ending):
    mesh = read("v 1 \\\n2 \\\n3\n".replace("\n", ending) * 90_000 + "f 1 2 3" + " 4" * 100_000)
    assert (len(mesh.vertices), len(mesh.faces)) == (90_000, 100_001)
    assert np.all(mesh.vertices == [1, 2, 3])


@pytest.mark.parametrize("name", ["cloud.obj", "cloud.ply"])
def test_a_point_cloud_has_no_faces(tmp_path, name):
    hc.write_mesh(tmp_path / name, hc.Mesh(CORNERS))
    assert hc.read_mesh(tmp_path / name).faces.shape == (0, 3)


def test_uvs_come_without_renumbering(read):
    text = SQUARE + "vt 0 0\nvt 1 0 0\nvt .5\nf 1/3 2/2 3/1 4/-1\nf 1 2 3\n"
    mesh = read(text, uvs=True)
    assert mesh.vertices.tolist() == CORNERS
    assert mesh.uvs.tolist() == [[0, 0], [1, 0], [0.5, 0]]
    assert mesh.uv_faces.tolist() == [[2, 1, 0], [2, 0, 2], [-1, -1, -1]]
    assert read(text).uvs is None


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.obj", "empty"),
        ("hello\n", "a.obj", "no vertices"),
        (SQUARE, "a.stl", r"\.obj or \.ply"),
        (SQUARE.encode("utf-16"), "a.obj", "UTF-16"),
        ("version https://git-lfs.example\n", "a.ply", "Git LFS"),
        (SQUARE + "v 1 2", "a.obj", "line 5: .*incomplete"),
        (SQUARE + "v 1 2 3x", "a.obj", "line 5: '3x' is not a number"),
        (SQUARE + "v 1,5 2 3", "a.obj", "line 5: .*comma"),
        (SQUARE + "v 1 2 1e999", "a.obj", "line 5: .*infinite"),
        (SQUARE + f"v 1 2 1{'0' * 400}e-5", "a.obj", "line 5: .*infinite"),
        (binary_ply() + binary_ply()[-17:], "a.ply", "more data than"),
        (SQUARE + "V 1 2 3", "a.obj", "line 5: .*lower case"),
        (SQUARE + "\0" * 99, "a.obj", "line 5: .*zero bytes"),
        (SQUARE + "f 1 2", "a.obj", "line 5: .*at least 3"),
        (SQUARE + "f 0 1 2", "a.obj", "line 5: .*start at 1"),
        (SQUARE + "f 1 2 3.5", "a.obj", "line 5: '3.5' is not an index"),
        (SQUARE + "f 1 2 \\\n3\nf 1 2 5", "a.obj", "line 7: .*vertex 5, but the file has 4"),
        (SQUARE + "f -1 -2 -5", "a.obj", "line 5: .*counts back"),
        (SQUARE, "a.ply", "starts with the word 'ply'"),
        (TEXT_PLY[:60], "a.ply", "end_header"),
        (TEXT_PLY.replace("float z", "float w"), "a.ply", "x, y and z"),
        (TEXT_PLY.replace("vertex 4", "vertex 5"), "a.ply", "line 14: .*5 of 'vertex'.* holds 4"),
        (TEXT_PLY.replace("face 1", "face 0"), "a.ply", "more data than"),
        (TEXT_PLY.replace("1.5 1 0", "nan 1 0"), "a.ply", "line 12: .*NaN"),
        (binary_ply()[:-3], "a.ply", "truncated"),
        (binary_ply(corners=(1, 2, 4)), "a.ply", "vertex 4, out of range"),
        (binary_ply(corners=(1, 2)), "a.ply", "at least 3"),
    ],
)
def test_a_broken_file_is_named_with_its_cause(read, content, name, message):
    with pytest.raises(hc.FileError, match=f"{name}: .*{message}"):
        read(content, name)


def test_an_absent_file_is_a_file_error(tmp_path):
    with pytest.raises(hc.FileError, match=r"gone\.obj: cannot be read"):
        hc.read_mesh(tmp_path / "gone.obj")
