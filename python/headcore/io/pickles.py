"""Pickles of numpy arrays, read as data: nothing that a pickle names is imported or called."""

from __future__ import annotations

import io
import pickle
import re
import struct
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from headcore.io.files import PathLike, check_size, reading
from headcore.io.numpy_files import read_header

MAX_PICKLE_BYTES = 2**32


class _Record:
    """Stands in for a numpy object, and only keeps what the pickle would have built it from."""

    __slots__ = ("arguments", "state")

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments
        self.state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state


_ALLOWED = {("numpy", "ndarray"), ("numpy", "dtype")} | {
    (f"numpy.{core}.multiarray", "_reconstruct") for core in ("core", "_core")
}

_BYTES = {("_codecs", "encode"), ("__builtin__", "bytes")}  # how Python 3 writes protocol 2

_FROM_BUFFER = {(f"numpy.{core}.numeric", "_frombuffer") for core in ("core", "_core")}

# What a dict of arrays, lists, numbers and strings needs. Sets, out-of-band buffers and every way
# of making an object but REDUCE and BUILD are left out.
_OPCODES = (
    "PROTO FRAME STOP MARK NONE NEWTRUE NEWFALSE INT BININT BININT1 BININT2 LONG LONG1 FLOAT "
    "BINFLOAT STRING BINSTRING SHORT_BINSTRING UNICODE BINUNICODE SHORT_BINUNICODE BINBYTES "
    "SHORT_BINBYTES BINBYTES8 EMPTY_TUPLE TUPLE TUPLE1 TUPLE2 TUPLE3 EMPTY_LIST LIST APPEND "
    "APPENDS EMPTY_DICT DICT SETITEM SETITEMS GET BINGET LONG_BINGET PUT BINPUT LONG_BINPUT "
    "MEMOIZE GLOBAL STACK_GLOBAL REDUCE BUILD"
)


def _from_buffer(data: Any, kind: Any, shape: Any, order: Any) -> _Record:
    """Stands in for the function by which protocol 5 rebuilds an array."""
    record = _Record()
    record.state = 1, shape, kind, order == "F", data
    return record


# The pure-Python unpickler: the C one allocates whatever size a file's memo index asks for.
class _Reader(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _FROM_BUFFER:
            return lambda *arguments: _from_buffer(*arguments)
        if (module, name) in _BYTES:
            return lambda text="", _encoding="": text  # bytes are kept as latin-1 text anyway
        if (module, name) not in _ALLOWED:
            raise ValueError(f"its pickle names {module}.{name}; only numpy arrays are read")
        return lambda *arguments: _Record(*arguments)  # not the class, which BUILD could alter

    def _set_items(self: Any, pairs: list[Any]) -> None:
        for key, value in zip(pairs[::2], pairs[1::2], strict=True):
            if not isinstance(key, str):  # hashing a deeply nested key would overflow the stack
                raise ValueError("its pickle has a key that is not text")
            self.stack[-1][key] = value

    def _set_item(self: Any) -> None:
        value, key = self.stack.pop(), self.stack.pop()
        self._set_items([key, value])

    def _set_marked_items(self: Any) -> None:
        self._set_items(self.pop_mark())

    def _make_dict(self: Any) -> None:
        pairs = self.pop_mark()
        self.stack.append({})
        self._set_items(pairs)

    dispatch: ClassVar[dict[int, Any]] = {
        code: pickle._Unpickler.dispatch[code]
        for code in (getattr(pickle, name)[0] for name in _OPCODES.split())
    } | {
        pickle.BYTEARRAY8[0]: pickle._Unpickler.dispatch[pickle.BINBYTES8[0]],
        pickle.SETITEM[0]: _set_item,
        pickle.SETITEMS[0]: _set_marked_items,
        pickle.DICT[0]: _make_dict,
    }


def _array(record: _Record) -> Any:
    _, shape, kind, fortran, data = record.state
    code, order = kind.arguments[0], kind.state[1]
    if not (
        isinstance(code, str) and re.fullmatch(r"[OUSfiub]\d+", code) and order in tuple("<>|=")
    ):
        raise ValueError("its pickle holds an array of an unsupported type")
    if code[0] == "O":
        return data[0] if shape == () else data
    raw = data.encode("latin1") if isinstance(data, str) else data
    return np.frombuffer(raw, order + code).reshape(shape, order="F" if fortran else "C")


def _plain(value: Any, done: dict[int, Any]) -> Any:
    """Replace records with arrays. `done` keeps a value that recurs from being converted again."""
    if id(value) not in done:
        if isinstance(value, _Record):
            array = _array(value)
            done[id(value)] = array if isinstance(array, np.ndarray) else _plain(array, done)
        elif isinstance(value, dict):
            done[id(value)] = {key: _plain(each, done) for key, each in value.items()}
        elif isinstance(value, list | tuple):
            done[id(value)] = [_plain(each, done) for each in value]
        else:
            return value
    return done[id(value)]


def read_pickled_arrays(path: PathLike) -> dict[str, Any]:
    """Read a dict of arrays, lists and numbers from a pickle, or from a .npy file that holds one.

    A pickle that names anything but numpy's array and dtype is refused.
    """
    with reading(path):
        check_size(path, MAX_PICKLE_BYTES)
        file = io.BytesIO(Path(path).read_bytes())
        if file.getvalue().startswith(b"\x93NUMPY") and not read_header(file)[2].hasobject:
            raise ValueError("it holds a plain array, not a dict of arrays")
        try:
            content = _plain(_Reader(file, encoding="latin1").load(), {})
        except (
            pickle.PickleError, struct.error, EOFError, LookupError, TypeError, AttributeError,
            OverflowError, UnicodeError,
        ) as error:  # fmt: skip
            cause = f"{type(error).__name__}: {error}"
            raise ValueError(f"it is damaged, or not a pickle of arrays ({cause})") from None
        if not isinstance(content, dict):
            raise ValueError("its pickle does not hold a dict of arrays")
        return content
