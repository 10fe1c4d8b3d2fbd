"""What the parts of a project share."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ._transport import Json
from .errors import warn
from .tables import Table


class Calls:
    def __init__(self, call: Callable[..., Json], name: str, annotator: str | None) -> None:
        self._call = call
        self.name = name
        self.annotator = annotator

    def call(self, op: str, /, **params: Any) -> Json:
        """Run any operation on this project."""
        return self._call(op, project=self.name, **params)

    def _change(self, op: str, /, **params: Any) -> Json:
        result = self.call(op, **params)
        if "notice" in result:
            warn(result["notice"])
        return result

    def _act(self, op: str, /, **params: Any) -> Json:
        return self._change(op, annotator=self.annotator, **params)

    def _commit(self, op: str, /, **params: Any) -> Json:
        while (result := self.call(op, **params)).pop("pending", False):
            pass
        if "notice" in result:
            warn(result["notice"])
        return result

    def _paged(self, op: str, key: str, /, **params: Any) -> Iterator[Json]:
        cursor: int | None = 0
        while cursor is not None:
            page = self.call(op, cursor=cursor, **params)
            yield from page[key]
            cursor = page.get("cursor")

    def _task(self) -> str:
        return str(self.call("project_show")["task"])

    def _table(self, rows: Iterable[Json], columns: str) -> Table:
        """The task decides the type of a column of labels."""
        names = columns.split()
        return Table(rows, names, self._task() if "label" in names else None)
