"""Results as rows, and as DataFrames where pandas is installed."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ._transport import Json

_LABEL_COLUMNS = ("label", "prediction", "suggested", "was")
_RENAMED = {"inherited": "label_inherited"}  # as in exported files


def _is_uniform(values: Iterable[Any]) -> bool:
    """Whether Arrow, and so Parquet, has one type for them all."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {list}:
        return _is_uniform(each for value in present for each in value)
    if kinds == {dict}:
        keys = {key for value in present for key in value}
        return bool(keys) and all(_is_uniform(v.get(key) for v in present) for key in keys)
    if kinds <= {int, float}:
        most = 2**53 if float in kinds else 2**63 - 1
        return all(isinstance(value, float) or abs(value) <= most for value in present)
    return len(kinds) == 1


def _as_text(value: Any) -> str | None:
    return (
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )


def _series(pandas: Any, values: list[Any]) -> Any:
    if not _is_uniform(values):
        values = list(map(_as_text, values))
    kinds = set(map(type, values))
    if kinds == {int, type(None)}:
        return pandas.Series(values, dtype="Int64")
    if kinds == {bool, type(None)}:
        return pandas.Series(values, dtype="boolean")
    return pandas.Series(values, dtype=None if values else object)


def _typed_label(label: Any, task: str | None) -> Any:
    if task == "multilabel" and isinstance(label, str):
        return [label]
    return float(label) if task == "regress" and isinstance(label, str) else label


def _to_pandas(rows: Iterable[Json], first: Sequence[str], task: str | None) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas needs pandas: pip install pandas") from error
    rows = list(rows)
    keys = dict.fromkeys([*first, *(key for row in rows for key in row if key != "metadata")])
    columns = {_RENAMED.get(key, key): [row.get(key) for row in rows] for key in keys}
    for name in columns.keys() & _LABEL_COLUMNS:
        columns[name] = [_typed_label(label, task) for label in columns[name]]
    metadata = [row.get("metadata") or {} for row in rows]
    for key in dict.fromkeys(key for each in metadata for key in each):
        name = key
        while name in columns:
            name = f"source_{name}"
        columns[name] = [each.get(key) for each in metadata]
    return pandas.DataFrame({name: _series(pandas, values) for name, values in columns.items()})


class Table(list[Json]):
    """A list of rows."""

    def __init__(
        self,
        rows: Iterable[Json] = (),
        columns: Sequence[str] = (),
        task: str | None = None,
    ) -> None:
        super().__init__(rows)
        self._columns = columns
        self._task = task

    def to_pandas(self) -> Any:
        """A DataFrame with a column for each key, and for each key of the metadata."""
        return _to_pandas(self, self._columns, self._task)


class Rows(Iterator[Json]):
    """Rows that are fetched as they are read, once."""

    def __init__(
        self, rows: Iterator[Json], columns: Sequence[str], task: Callable[[], str]
    ) -> None:
        self._rows = rows
        self._columns = columns
        self._task = task

    def __next__(self) -> Json:
        return next(self._rows)

    def close(self) -> None:
        self._rows = iter(())

    def to_pandas(self) -> Any:
        """The rows that are left, as `Table.to_pandas` gives them."""
        return _to_pandas(self, self._columns, self._task())
