"""Changes to a project's classes and items, and the filters that select items."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from . import _inputs
from ._calls import Calls
from ._importing import label_rows
from ._transport import Json
from ._values import as_name, plain_label
from .errors import CartalError, warn
from .tables import Table

_FILTERS = ("search", "where", "label", "state", "by", "predicted", "ids")
_ITEMS_PER_PAGE = 1000
_NOT_METADATA = ("id", "text", "metadata", "label", "inherited", "label_inherited")


def _conditions(where: Any) -> list[str]:
    if not isinstance(where, Mapping):
        return _inputs.names(where)
    return list(_inputs.converted(where.items(), lambda pair: "=".join(map(as_name, pair))))


def selection(filters: Mapping[str, Any]) -> Json | None:
    """The parameters for these filters, or None where an empty list lets nothing through."""
    params = {}
    for name, value in filters.items():
        if name not in _FILTERS:
            raise TypeError(f"{name!r} is no filter; there are {', '.join(_FILTERS)}")
        if value is None:
            continue
        if name == "where":
            value = _conditions(value)
        elif name in ("label", "predicted", "ids") and not (value := _inputs.names(value)):
            return None
        params[name] = value
    return params


def _unchanged() -> Json:
    return {"changed": 0, "summary": "no items were given"}


def _correction(row: Json) -> Json:
    metadata = {key: value for key, value in row.items() if key not in _NOT_METADATA}
    metadata |= row.get("metadata") or {}
    entry = {"id": _inputs.need_id(row), "text": row.get("text"), "metadata": metadata or None}
    return {key: value for key, value in entry.items() if value is not None}


class Editing(Calls):
    """Each change is all or none, and returns {edit, changed, summary}.

    The filters are search, where, label, state, by, predicted and ids. All must hold.
    """

    def classes(self) -> Table:
        """Each class with its count and description."""
        return self._table(self.call("classes")["classes"], "name items description")

    def rename_class(self, old: Any, new: Any) -> Json:
        names = _inputs.names([old, new])
        return self._change("classes_rename", **{"from": names[0], "to": names[1]})

    def merge_classes(self, classes: Iterable[Any], *, into: Any) -> Json:
        """`into` may be one of them, another class or a new name."""
        (name,) = _inputs.names([into])
        return self._change("classes_merge", classes=_inputs.names(classes), into=name)

    def split_class(self, name: Any, *, into: Iterable[Any]) -> Json:
        """Withdraw the votes on a class's items, which `next` then serves first."""
        (old,) = _inputs.names([name])
        return self._change("classes_split", into=_inputs.names(into), **{"class": old})

    def remove_classes(self, *names: Any) -> Json:
        return self._change("classes_remove", classes=_inputs.names(names))

    def describe_class(self, name: Any, description: str) -> None:
        (known,) = _inputs.names([name])
        self._change("classes_describe", description=description, **{"class": known})

    def items(self, limit: int | None = None, **filters: Any) -> Table:
        """The items that pass the filters, in the order of their import."""
        params, size = selection(filters), min(limit or _ITEMS_PER_PAGE, _ITEMS_PER_PAGE)
        rows: Iterator[Json] = iter(())
        if params is not None:
            rows = self._paged("items_list", "items", limit=size, **params)
        return self._table(islice(rows, limit), "id text label inherited")

    def count(self, **filters: Any) -> int:
        """How many items pass the filters."""
        if (params := selection(filters)) is None:
            return 0
        return int(self.call("items_list", limit=1, count=True, **params)["total"])

    def similar(
        self, text: str | None = None, *, id: str | int | None = None, n: int = 20, **filters: Any
    ) -> Table:
        """The `n` items that are most like a text or an item, best first."""
        if (text is None) == (id is None):
            raise CartalError("usage", "give either a text or an id")
        like = None if id is None else _inputs.names(id)[0]
        rows = []
        if (params := selection(filters)) is not None:
            rows = self.call("items_list", like=like, like_text=text, limit=n, **params)["items"]
        return self._table(rows, "id text label similarity")

    def edit_items(self, items: Any) -> Json:
        """Correct texts and metadata, from a DataFrame or rows with `id`.

        Columns beside `text` are metadata. A frame's missing cell changes nothing, and None in a
        mapping deletes the key.
        """
        is_frame = _inputs.is_frame(items)
        rows = list(
            _inputs.converted(
                _inputs.raw_rows(items, needs_ids=True),
                lambda row: _inputs.plain_row(dict(row), drop_missing=is_frame),
            )
        )
        if any(row.get("label") is not None for row in rows):
            warn("labels are not changed here: use label_items")
        entries = list(_inputs.converted(rows, _correction))
        return self._change("items_edit", items=entries) if entries else _unchanged()

    def _change_selected(self, op: str, all: bool, filters: Json, /, **more: Any) -> Json:
        if (params := selection(filters)) is None:
            return _unchanged()
        return self._change(op, **params, **more, **({"all": True} if all else {}))

    def label_items(self, labels: Any, /, *, all: bool = False, **filters: Any) -> Json:
        """Give the selected items one final label. Or, without filters, give each its own, as for
        `label`."""
        if not (_inputs.is_by_id(labels) or _inputs.is_frame(labels)):
            label = plain_label(labels)
            is_list = isinstance(label, list)
            ruling: Json = (
                {"as_classes": _inputs.names(label)}
                if is_list
                else {"as": _inputs.names([label])[0]}
            )
        elif rows := label_rows(labels):
            ruling = {"labels": [{"id": row["id"], "label": row["label"]} for row in rows]}
        else:
            return _unchanged()
        return self._change_selected("items_label", all, filters, **ruling)

    def accept_corrections(self, ids: Any = None) -> Json:
        """Give all likely errors, or these, the label that `label_errors` suggests."""
        return self._change_selected("items_accept", False, {"ids": ids})

    def requeue_items(self, *, all: bool = False, **filters: Any) -> Json:
        """Withdraw their votes and skips, so that `next` serves them first."""
        return self._change_selected("items_requeue", all, filters)

    def remove_items(self, *, all: bool = False, **filters: Any) -> Json:
        """Take them out of the pool, the counts and the exports. It can be undone."""
        return self._change_selected("items_remove", all, filters)

    def erase_items(self, **filters: Any) -> Json:
        """Erase them for good. A warning says which copies are out of reach."""
        return self._change_selected("items_erase", False, filters)

    def edits(self) -> Table:
        """The latest changes to classes and items, newest first."""
        return self._table(self.call("edits")["edits"], "edit time kind summary changed undone")

    def undo_edit(self, edit: int | None = None) -> Json:
        """Take back the latest change that stands. With `edit`, only if it is that one."""
        return self._change("edit_undo", edit=edit)
