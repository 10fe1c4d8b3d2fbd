"""Rows from whatever holds them, and pages of them that fit a call."""

import base64
import json
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from ._transport import Json
from ._values import as_name, plain, plain_label
from .errors import CartalError

_PAGE_BYTES = 1_000_000
_PAGE_VECTOR_BYTES = 4_000_000

_T = TypeVar("_T")


def _is_pandas(value: Any, name: str) -> bool:
    return any(
        kind.__name__ == name and kind.__module__.startswith("pandas") for kind in type(value).mro()
    )


def is_frame(value: Any) -> bool:
    """Of pandas, Polars or Arrow."""
    return (
        _is_pandas(value, "DataFrame") or hasattr(value, "to_dicts") or hasattr(value, "to_pylist")
    )


def _frame_rows(frame: Any, needs_ids: bool) -> Iterator[Json]:
    """An index with a name is a column. It is the ids if it is of text, or ids are needed."""
    names = [
        as_name(name) if not isinstance(name, tuple) else ".".join(map(str, name))
        for name in frame.columns
    ]
    if len(set(names)) < len(names):
        raise CartalError("input", f"two columns have the same name: {', '.join(names)}")
    columns = {name: frame.iloc[:, i].array for i, name in enumerate(names)}
    index = frame.index
    for level, name in enumerate(index.names):
        if name is not None:
            columns.setdefault(str(name), index.get_level_values(level).array)
    is_default = index.name is None and _is_pandas(index, "RangeIndex")
    is_text = index.name is None and index.inferred_type == "string"
    if "id" not in columns and index.nlevels == 1 and (is_text or needs_ids and not is_default):
        columns.pop(str(index.name), None)
        columns["id"] = index.array
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def raw_rows(table: Any, *, needs_ids: bool = False) -> Iterable[Any]:
    if _is_pandas(table, "DataFrame"):
        return _frame_rows(table, needs_ids)
    if hasattr(table, "to_dicts") or hasattr(table, "to_pylist"):
        return list(table.to_dicts() if hasattr(table, "to_dicts") else table.to_pylist())
    if isinstance(table, str | bytes | Mapping):
        raise CartalError(
            "usage", f"expected a DataFrame or a list of rows, not one {type(table).__name__}"
        )
    return (row for row in table)


def is_by_id(value: Any) -> bool:
    return isinstance(value, Mapping) or _is_pandas(value, "Series")


def converted(values: Iterable[Any], convert: Callable[[Any], _T]) -> Iterator[_T]:
    """What cannot be converted is refused with its place."""
    for place, value in enumerate(values):
        try:
            yield convert(value)
        except (TypeError, ValueError) as error:
            raise CartalError("input", f"row {place}: {error}") from error


def names(values: Any) -> list[str]:
    """Ids or classes, from one or from many."""
    is_many = isinstance(values, Iterable) and not isinstance(values, str)
    return list(converted(values if is_many else [values], as_name))


def with_columns(row: Any, **columns: str | None) -> Json:
    """Renames the given columns to their roles. One that had such a name gets `source_` in front,
    and '' takes no column."""
    given = dict(row)
    taken = {}
    for role, column in columns.items():
        if column and column not in given:
            raise ValueError(f"it has no column {column!r}, only {', '.join(map(str, given))}")
        if column is not None:
            taken[role] = given[column] if column else None
    rest = {key: value for key, value in given.items() if key not in columns.values()}
    return {f"source_{key}" if key in taken else key: value for key, value in rest.items()} | taken


def plain_row(row: Mapping[str, Any], *, drop_missing: bool) -> Json:
    """In a frame, a missing cell stands for a key that the row lacks."""
    result: Json = plain(row)
    if result.get("id") is not None:
        result["id"] = as_name(result["id"])
    if "label" in result:
        result["label"] = plain_label(result["label"])
    kept = ("id", "text", "label") if drop_missing else result
    return {key: value for key, value in result.items() if value is not None or key in kept}


def need_id(row: Json) -> str:
    if row.get("id") is None:
        raise ValueError("it has no id; give a column or an index called id")
    return as_name(row["id"])


def _size(row: Any) -> tuple[Any, int]:
    return row, len(json.dumps(row, ensure_ascii=False, allow_nan=False).encode())


def pages(rows: Iterable[_T], most: int = 1000) -> Iterator[list[_T]]:
    page: list[_T] = []
    total = 0
    for row, size in converted(rows, _size):
        if page and (len(page) == most or total + size > _PAGE_BYTES):
            yield page
            page, total = [], 0
        page.append(row)
        total += size
    if page:
        yield page


class Vectors:
    """A matrix or a list of vectors, from which pages are taken in turn."""

    def __init__(self, vectors: Any) -> None:
        if hasattr(vectors, "toarray"):
            raise CartalError("input", "vectors must be dense")
        vectors = vectors.detach().cpu().float().numpy() if hasattr(vectors, "detach") else vectors
        self._rows = vectors.to_numpy() if hasattr(vectors, "to_numpy") else vectors
        self._taken = 0
        if len(self._rows) and not (hasattr(self._rows[0], "__len__") and len(self._rows[0])):
            raise CartalError("input", "vectors must have a row of numbers for each item")
        self._width = len(self._rows[0]) if len(self._rows) else 1
        self.rows_per_page = max(1, _PAGE_VECTOR_BYTES // (4 * self._width))

    def _pack(self, place: int) -> bytes:
        row = self._rows[place]
        try:
            if getattr(row, "shape", None) == (self._width,):
                return bytes(row.astype("<f4").tobytes())
            return struct.pack(f"<{self._width}f", *row)
        except (struct.error, TypeError, ValueError, OverflowError) as error:
            raise CartalError("input", f"vector {place} is not {self._width} numbers") from error

    def take(self, n: int) -> str:
        first, self._taken = self._taken, self._taken + n
        if self._taken > len(self._rows):
            raise CartalError("input", f"there are more items than the {len(self._rows)} vectors")
        return base64.b64encode(b"".join(map(self._pack, range(first, self._taken)))).decode()

    def check_used(self) -> None:
        if self._taken < len(self._rows):
            raise CartalError(
                "input", f"there are {len(self._rows)} vectors for {self._taken} items"
            )
