"""Items and labels in any number, all or none."""

import contextlib
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from . import _inputs
from ._calls import Calls
from ._transport import Json
from ._values import plain_label
from .errors import CartalError, warn

_ROWS_PER_PART = 4096
_LABELS_PER_CALL = 1000


def label_rows(labels: Any, *, id: str | None = None, label: str | None = None) -> list[Json]:
    """Of {id, label} and perhaps `annotator`. Rows whose label is missing are left out, with a
    warning. None in a mapping is no gap in a table but a mistake, which the server refuses."""

    def convert(given: Any) -> Json:
        row = _inputs.with_columns(given, id=id, label=label or "label")
        entry = {"id": _inputs.need_id(row), "label": plain_label(row["label"])}
        annotator = plain_label(row.get("annotator"))
        return entry if annotator is None else entry | {"annotator": str(annotator)}

    if _inputs.is_by_id(labels):
        rows: Iterable[Any] = ({"id": key, "label": value} for key, value in labels.items())
    else:
        rows = _inputs.raw_rows(labels, needs_ids=id is None)
    entries = list(_inputs.converted(rows, convert))
    if isinstance(labels, dict) and any(value is None for value in labels.values()):
        return entries
    kept = [entry for entry in entries if entry["label"] is not None]
    if len(kept) < len(entries):
        warn(f"rows without a label are left out: {len(entries) - len(kept)}")
    return kept


def _warn_of_repeats(pages: Iterable[list[Json]]) -> Iterator[list[Json]]:
    """The server numbers the repeats of a text only within a page."""
    earlier: set[int] = set()
    repeats = 0
    for page in pages:
        texts = [hash(str(row.get("text"))) for row in page if row.get("id") is None]
        repeats += sum(text in earlier for text in texts)
        earlier.update(texts)
        yield page
    if repeats:
        warn(
            f"{repeats} rows without an id repeat an earlier text, and may become one item with it"
        )


def _warn_of_ignored(summary: Json) -> None:
    if summary["conflicting"]:
        ids = ", ".join(repr(row["id"]) for row in summary["conflicting_rows"][:5])
        warn(f"{summary['conflicting']} rows are left out, since their ids have other texts: {ids}")
    for kind in ("metadata", "vectors"):
        if n := summary.get(f"{kind}_ignored"):
            warn(f"the new {kind} of {n} known items were not stored: adding changes no item")


class Importing(Calls):
    def add(
        self,
        items: Any,
        *,
        text: str | None = None,
        id: str | None = None,
        label: str | None = None,
        vectors: Any = None,
        task: str | None = None,
    ) -> int:
        """Import a DataFrame, mappings or texts, all or none. Returns how many were new.

        `text`, `id` and `label` name those columns, and the others are metadata. `vectors` has a
        row of numbers for each item. `task` is that of a new project.
        """
        is_frame = _inputs.is_frame(items)

        def convert(given: Any) -> Json:
            is_row = hasattr(given, "keys") or isinstance(given, list | tuple)
            row = _inputs.with_columns(
                given if is_row else {"text": given},
                text=text or ("text" if is_frame else None),
                id=id,
                label=label,
            )
            return _inputs.plain_row(row, drop_missing=is_frame)

        matrix = None if vectors is None else _inputs.Vectors(vectors)
        most = min(_ROWS_PER_PART, matrix.rows_per_page) if matrix else _ROWS_PER_PART
        pages = _inputs.pages(_inputs.converted(_inputs.raw_rows(items), convert), most)
        upload = str(uuid.uuid4())
        try:
            parts = self._stage_items(upload, _warn_of_repeats(pages), matrix, task)
            if parts is None:
                return 0
            summary = self._commit("import_commit", upload=upload, parts=parts, task=task)
        except BaseException as error:
            if getattr(error, "code", None) != "unavailable":
                with contextlib.suppress(CartalError):
                    self.call("discard", upload=upload)
            raise
        _warn_of_ignored(summary)
        return int(summary["added"])

    def _stage_items(
        self,
        upload: str,
        pages: Iterable[list[Json]],
        vectors: _inputs.Vectors | None,
        task: str | None,
    ) -> int | None:
        """Returns the number of parts, or None for no rows."""
        parts, first = 0, 0
        for page in pages:
            staged = self.call(
                "import_part",
                upload=upload,
                part=parts,
                source=f"items[{first}:]" if first else "items",
                items=page,
                vectors=vectors.take(len(page)) if vectors else None,
                task=task,
            )
            parts, first = staged["parts"], first + len(page)
            for note in staged["notes"]:
                warn(note)
        if vectors:
            vectors.check_used()
        return parts if first else None

    def label(
        self, labels: Any, *, id: str | None = None, label: str | None = None, final: bool = False
    ) -> Json:
        """Record any number of labels, all or none. They are on disk when this returns.

        `labels` maps ids to labels, or is a DataFrame or rows with `id`, `label` and perhaps
        `annotator`. Returns the counts: added, changed, unchanged and late.
        """
        rows = label_rows(labels, id=id, label=label)
        pages = list(_inputs.pages(rows, _ROWS_PER_PART))
        is_own = all("annotator" not in row for row in rows)
        if is_own and len(pages) <= 1 and len(rows) <= _LABELS_PER_CALL:
            return self._act("label", labels=rows, final=final)
        upload, line = str(uuid.uuid4()), 1
        for part, page in enumerate(pages):
            self._act("label_part", upload=upload, part=part, labels=page, line=line)
            line += len(page)
        return self._commit("label_commit", upload=upload, parts=len(pages), final=final)
