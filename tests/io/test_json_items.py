import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from headcore.io.json_items import index_items, read_item

NUMBERS = st.floats(allow_nan=False) | st.integers(-(2**53), 2**53)
VALUES = st.recursive(
    NUMBERS | st.none() | st.booleans() | st.text('a"\\{}[],: é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('id"{'), inner, max_size=3),
    max_leaves=12,
)
TABLES = st.lists(st.lists(NUMBERS, min_size=3, max_size=3), max_size=4)
ITEMS = st.dictionaries(st.sampled_from(["id", "v", '"id"', "}"]), VALUES | TABLES)


def plain(members):
    return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in members.items()}


@given(
    st.dictionaries(st.text('k"é}'), ITEMS, max_size=4),
    st.sampled_from([None, 1, "\t"]),
    st.booleans(),
)
def test_items_read_as_json_reads_them(tmp_path_factory, content, indent, as_object):
    path = tmp_path_factory.getbasetemp() / "items.json"
    written = content if as_object else list(content.values())
    path.write_text(json.dumps(written, indent=indent, ensure_ascii=False), "utf-8-sig")
    is_object, entries = index_items(path, ("id",))
    assert is_object == as_object
    assert [entry.key for entry in entries] == (list(content) if as_object else [""] * len(content))
    for entry, item in zip(entries, content.values(), strict=True):
        assert entry.members == {key: item[key] for key in item if key == "id"}
        assert plain(read_item(path, entry.begin, entry.end)) == item


def test_special_numbers_and_repeated_keys_are_as_in_python(tmp_path):
    (tmp_path / "a.json").write_text('{"v": [1], "v": [[NaN, Infinity], [-Infinity, 1E2]]}')
    np.testing.assert_array_equal(
        read_item(tmp_path / "a.json")["v"], [[np.nan, np.inf], [-np.inf, 100]]
    )


def test_items_larger_than_the_buffer_are_found(tmp_path):
    items = [
        {"v": np.full((9000, 3), i + 0.125).tolist(), "id": "x" * 70_000 * i} for i in range(4)
    ]
    (tmp_path / "a.json").write_text(json.dumps(items))
    _, entries = index_items(tmp_path / "a.json", ("id",))
    assert [plain(read_item(tmp_path / "a.json", e.begin, e.end)) for e in entries] == items
    assert [entry.members["id"] for entry in entries] == [item["id"] for item in items]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ('[{"v": [1, 2', "truncated"),
        ("[{}] []", "more after"),
        ("{1: 2}", "expected"),
        ("7", "expected"),
    ],
)
def test_a_broken_file_is_named(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(ValueError, match=rf"a\.json: .*{message}"):
        index_items(tmp_path / "a.json")


@pytest.mark.parametrize("array", ["[1 2]", "[1,]", "[[1], [2]", "[1]]", "[[1][2]]", "[1x]"])
def test_a_malformed_array_is_never_read_as_numbers(tmp_path, array):
    (tmp_path / "a.json").write_text(f'{{"v": {array}}}')
    with pytest.raises(ValueError, match=r"a\.json"):
        read_item(tmp_path / "a.json")
