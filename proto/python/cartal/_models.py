"""What the project's model says, and what other models suggest."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from . import _inputs
from ._calls import Calls
from ._transport import Json
from ._values import plain, plain_label
from .errors import CartalError, warn
from .tables import Table

_LABEL_NAMES = ("prediction", "predicted", "pred", "suggestion", "guess", "label")
_CONFIDENCE_NAMES = ("confidence", "probability")
_CLASS_COLUMN = re.compile(r"(?:p|prob)_(.+)")


def _first(row: Json, names: Iterable[str]) -> Any:
    return next((row[name] for name in names if name in row), None)


def _probabilities(row: Json, has_label: bool) -> Any:
    """In one cell, in columns named p_CLASS, or without a label in all other columns."""
    if "probabilities" in row:
        chances = row["probabilities"]
    else:
        chances = {m[1]: value for key, value in row.items() if (m := _CLASS_COLUMN.fullmatch(key))}
    if not chances and not has_label:
        chances = {k: v for k, v in row.items() if k not in ("id", "text", "probabilities")}
    if isinstance(chances, Mapping):
        return {name: chance for name, chance in chances.items() if chance is not None} or None
    return chances


def _suggestion(row: Json) -> Json:
    has_label = any(name in row for name in _LABEL_NAMES)
    return {
        "id": _inputs.need_id(row),
        "label": plain_label(_first(row, _LABEL_NAMES)),
        "confidence": _first(row, _CONFIDENCE_NAMES),
        "probabilities": _probabilities(row, has_label),
    }


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{value!r} is no text")
    return value


class Models(Calls):
    def suggest(
        self, source: str, suggestions: Any, *, id: str | None = None, label: str | None = None
    ) -> int:
        """Store another model's guesses, once all are checked. Returns how many changed.

        `suggestions` maps ids to labels or to {class: probability}. Or it is a DataFrame or rows
        with `id`, and `label` and `confidence`, `probabilities`, or a column for each class.
        """
        if _inputs.is_by_id(suggestions):
            rows: Iterable[Any] = (
                {"id": key, "probabilities" if isinstance(value, Mapping) else "label": value}
                for key, value in suggestions.items()
            )
        else:
            rows = _inputs.raw_rows(suggestions, needs_ids=id is None)

        def convert(row: Any) -> Json:
            return _suggestion(plain(_inputs.with_columns(row, id=id, prediction=label)))

        pages = list(_inputs.pages(_inputs.converted(rows, convert)))
        for page in pages[1:]:
            self.call("suggest", source=source, suggestions=page, dry_run=True)
        return sum(self.call("suggest", source=source, suggestions=p)["changed"] for p in pages)

    def drop_suggestions(self, source: str) -> None:
        self.call("suggest", source=source, drop=True)

    def predict(self, texts: Iterable[str] | None = None, *, ids: Any = None) -> Table:
        """The latest round's model on texts, on items, or without either on every item."""
        if texts is not None and ids is not None:
            raise CartalError("usage", "give texts or ids, not both")
        if texts is not None:
            if _inputs.is_frame(texts) and hasattr(texts, "columns"):
                raise CartalError("usage", "give the column of texts, not the whole table")
            given = [texts] if isinstance(texts, str) else _inputs.raw_rows(texts)
            key, values = "text", list(_inputs.converted(given, _text))
        elif ids is not None:
            key, values = "id", _inputs.names(ids)
        else:
            key, values = "id", [row["id"] for row in self._paged("export", "items")]
        rows, rounds = [], set()
        for page in _inputs.pages(values):
            result = self.call("predict", **{f"{key}s": page})
            rounds.add(result["round"])
            rows += [{key: v} | p for v, p in zip(page, result["predictions"], strict=True)]
        if 0 in rounds:
            warn("the project has had no round, so there is no model yet")
        elif len(rounds) > 1:
            warn(f"new rounds came meanwhile: these are of rounds {min(rounds)} to {max(rounds)}")
        task = self._task()
        return Table(rows, [key, "value"] if task == "regress" else [key, "label"], task)

    def data_map(self, round: int | None = None) -> Table:
        """Each labeled item's place on a round's map, by default the latest that has one."""
        page = self._change("round_map", round=round)
        rows = page["items"]
        while "cursor" in page:
            page = self.call("round_map", round=page["round"], cursor=page["cursor"])
            rows += page["items"]
        return self._table(rows, "id text label confidence variability correctness region")

    def label_errors(self, n: int = 100) -> Table:
        """Labels that are likely wrong, the most doubtful first, each with a `suggested` one."""
        rows = self.call("label_errors", count=n)["items"]
        return self._table(rows, "id text label suggested doubt")
