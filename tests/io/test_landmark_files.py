import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import headcore as hc
from headcore.io.landmark_sets import read_landmark_sets
from headcore.io.vertex_sets import embedding, read_mask
from headcore.synthetic import Head

POINTS = np.array([[1.5, -2.25, 3], [4, 5.5, 6], [7, 8, -9.75], [10.5, 11, 12]])
PARTS = {
    "chin": range(17),
    "leye": range(36, 42),
    "reye": range(42, 48),
    "leyebrow": range(17, 22),
    "nose": range(27, 36),
    "reyebrow": range(22, 27),
    "mouth": range(48, 68),
}


def rows(template, points=POINTS):
    return "".join(template.format(*point, i=i + 1) for i, point in enumerate(points))


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", rows("{} {} {}\n")),
        ("a.TXT", "\ufeffScan of Anna\r\n\r\n" + rows("{}\t{}\t{} # placed\r\n\r\n")),
        ("a.csv", "X;Y;Z\n" + rows("{};{};{}\n").replace(".", ",")),
        ("a.csv", "name,z (mm),x (mm),y (mm)\n" + rows("tip;end,{2},{0},{1}\n") + "Total,1,2,3\n"),
        ("a.csv", rows("tip;end,{},{},{}\n")),
        ("a.csv", "0,1,2\n" + rows("{},{},{}\n")),
        ("a.csv", ",0,1,2\n" + rows("{i},{},{},{}\n")),
        ("a.txt", rows("{} {} {} {}\n", POINTS.T)),
        ("a.lnd", rows("{i} {} {} {}\n")),
        ("a.pts", "version: 1\nn_points:  4\n{\n" + rows("{} {} {}\r\n") + "}"),
        ("a.pp", "<P>" + rows('<point z="{2}" name="p" x="{0}" y="{1}"/>') + "</P>"),
    ],
)
def test_every_spelling_gives_the_same_points(file, name, text):
    assert_array_equal(hc.read_landmarks(file(name, text)), POINTS)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "", "empty"),
        ("a.txt", "1 2 3\n4 5\n", "line 2"),
        ("a.csv", "x,y,z\n#DIV/0!,2,3\n4,5,6\n", "line 2: '#DIV/0!'"),
        ("a.pts", "n_points: 3\n{\n1 2\n3 4\n}", "n_points is 3"),
        ("a.pts", "n_points: 2\n{\n1 2\n3 4", "cut short"),
        ("a.pp", '<!DOCTYPE P [<!ENTITY a "b">]><P/>', "entities"),
        ("a.ljson", "[" * 100, "nested"),
        ("a.ljson", '{"version": 4}', "version is 4"),
        ("a.ljson", '{"version": 2}', "not laid out"),
        ("a.obj", "v 1 2 3", "must end in"),
    ],
)
def test_an_unsound_file_is_refused_with_its_cause(file, name, text, cause):
    with pytest.raises(hc.FileError, match=f"{name}.*{cause}"):
        hc.read_landmarks(file(name, text))


def ljson(version, points, parts):
    if version == 1:
        groups = [
            {"label": label, "landmarks": [{"point": points[row]} for row in own]}
            for label, own in parts.items()
        ]
        return json.dumps({"version": 1, "groups": groups})
    stored = [row for own in parts.values() for row in own]
    labels = [{"label": name, "mask": list(map(stored.index, own))} for name, own in parts.items()]
    body = {"landmarks": {"points": [points[row] for row in stored]}, "labels": labels}
    return json.dumps({"version": version} | (body if version == 2 else {"groups": {"a": body}}))


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("whose_left", ["image", "subject"])
def test_labels_put_an_ljson_in_ibug_order(file, version, whose_left):
    face, other = Head().landmarks(), {"l": "right_", "r": "left_"}
    parts = {other.get(name[0], name[0]) + name[1:]: own for name, own in PARTS.items()}
    text = ljson(version, face.tolist(), PARTS if whose_left == "image" else parts)
    assert_array_equal(hc.read_landmarks(file("a.ljson", text)), face)


def test_2d_points_are_x_first_and_count_from_zero(file):
    text = ljson(2, [[20, 10], [None, None], None, [40, 30]], {"all": range(4)})
    expected = [[10, 20], [np.nan] * 2, [np.nan] * 2, [30, 40]]
    assert_array_equal(hc.read_landmarks(file("a.ljson", text)), expected)
    assert hc.read_landmarks(file("a.pts", "{\n11 21\n31 41\n}")).tolist() == [[10, 20], [30, 40]]


def test_an_ljson_group_is_chosen_by_name(file):
    groups = {name: {"landmarks": {"points": [[i, 0, 0]]}} for i, name in enumerate("ab")}
    path = file("a.ljson", json.dumps({"version": 3, "groups": groups}))
    assert hc.read_landmarks(path, group="b").tolist() == [[1, 0, 0]]
    with pytest.raises(ValueError, match="groups: a, b"):
        hc.read_landmarks(path)


@pytest.mark.parametrize(
    "text",
    [
        "id,x0,y0,x1,y1,x2,y2,x3,y3\na,1,2,3,4,5,6,7,8\nb,9,10,11,12,13,14,15,16\n",
        "Name;x_1;x_2;x_3;x_4;y_1;y_2;y_3;y_4\na;1,0;3;5;7;2;4;6;8\nb;9;11;13;15;10;12;14;16\n",
        "a;1;2;3;4;5;6;7;8\nb;9;10;11;12;13;14;15;16\n",
        "id,point,y,x\na,10,8,7\na,0,2,1\nb,0,10,9\na,1,4,3\na,2,6,5\nb,1,12,11\nb,2,14,13\nb,10,16,15",
    ],
)
def test_tables_of_several_items(file, text):
    records = read_landmark_sets(file("a.csv", text), "truth").records
    assert records.names == ["a", "b"]
    assert_array_equal(records.values, np.arange(1, 17).reshape(2, 4, 2))


def test_rows_that_could_be_2d_or_3d_are_refused(file):
    with pytest.raises(ValueError, match="ambiguous; add a header"):
        read_landmark_sets(file("a.csv", "a,1,2,3,4,5,6\n"), "truth")


def as_pandas(values, start=0):
    header = "".join(f",{column}" for column in range(values.shape[1]))
    lines = (",".join(map(str, [n, *row])) for n, row in enumerate(values.tolist(), start))
    return "\n".join([header, *lines])


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("kind", [float, int])
def test_row_numbers_are_not_coordinates(file, start, kind):
    face = Head().landmarks().astype(kind)
    for points in (face, face[:, :2]):
        for saved in (points, points.T):
            assert_array_equal(hc.read_landmarks(file("a.csv", as_pandas(saved, start))), points)


def test_row_numbers_are_not_indices(file):
    for column in ([1, 3, 4], [0, 1, 0, 1, 1]):
        text = as_pandas(np.array([column]).T)
        for saved in (text, text.partition("\n")[2]):
            assert_array_equal(read_mask(file("a.csv", saved)).indices, [1, 3, 4])
    on_faces = np.array([[face, 0.5, 0.5, 0] for face in range(4)])
    for text in (as_pandas(on_faces), rows("{} {} {} {}\n", on_faces)):
        assert_array_equal(embedding(file("a.csv", text)).indices, range(4))
