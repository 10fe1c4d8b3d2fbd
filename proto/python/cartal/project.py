"""One project's operations, typed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ._editing import Editing, selection
from ._importing import Importing
from ._inputs import names
from ._models import Models
from ._people import People
from ._transport import Json, failure
from ._values import Label as Label
from .errors import CartalError
from .tables import Rows, Table


@dataclass(frozen=True)
class Item:
    """`likeliest` has up to three classes, best first, and `metadata` what the project shows."""

    id: str
    text: str
    likeliest: Sequence[str] = field(default=(), kw_only=True, compare=False, repr=False)
    metadata: Mapping[str, Any] = field(
        default_factory=dict, kw_only=True, compare=False, repr=False
    )


def _item(row: Json) -> Item:
    likeliest = tuple(row.get("likeliest", ()))
    return Item(row["id"], row["text"], likeliest=likeliest, metadata=row.get("metadata", {}))


@dataclass(frozen=True)
class Pick(Item):
    rank: int
    score: float


@dataclass(frozen=True)
class Batch:
    """Leased items, best first. With none, `status` says whether some may still come back.

    `test_left` counts the open questions of the qualification test.
    """

    items: Sequence[Item]
    status: Literal["ok", "leased", "exhausted"]
    retry_after: float | None
    excluded: bool = False
    test_left: int = 0

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def to_pandas(self) -> Any:
        rows = (asdict(item) | {"likeliest": list(item.likeliest)} for item in self.items)
        return Table(rows, ["id", "text", "likeliest"]).to_pandas()


class Project(Importing, Editing, People, Models):
    """Made by `Client.project`."""

    def next(self, n: int = 1, *, ttl: float | None = None, resume: bool = False) -> Batch:
        """Lease up to `n` items for `ttl` seconds. Never waits for training.

        With `resume`, those that the annotator holds already come first.
        """
        result = self._act("next", n=n, ttl=ttl, resume=resume)
        return Batch(
            list(map(_item, result["items"])),
            result["status"],
            result.get("retry_after"),
            result.get("excluded", False),
            result.get("test_left", 0),
        )

    def skip(self, *ids: str | int) -> None:
        """Pass items on to other annotators."""
        self._act("skip", ids=names(ids))

    def retract(self, *ids: str | int) -> None:
        """Withdraw this annotator's labels."""
        self._act("retract", ids=names(ids))

    def undo(self) -> Item:
        """Take back the latest label or skip, and return its item."""
        return _item(self._act("undo"))

    def renew(self, *ids: str | int, ttl: float | None = None) -> list[str]:
        """Extend these leases, or all. Returns the ids that went to somebody else."""
        return list(self._act("renew", ids=names(ids) or None, ttl=ttl)["lost"])

    def release(self, *ids: str | int) -> None:
        """Give these items back unanswered, or all."""
        self._act("release", ids=names(ids) or None)

    def round(self, n: int, **options: Any) -> list[Pick]:
        """Queue a round with the options of `round_start`, and wait for its batch."""
        number = self.call("round_start", count=n, **options)["round"]
        while (result := self.call("round_wait", round=number))["state"] in ("queued", "running"):
            pass
        if result["state"] == "canceled":
            raise CartalError("canceled", f"round {number} was canceled")
        if result["state"] == "failed":
            raise failure(result)
        picks = result["picks"]
        while len(picks) < result["picked"]:
            picks += self.call("round_show", round=number, offset=len(picks))["picks"]
        return [Pick(pick["id"], pick["text"], pick["rank"], pick["score"]) for pick in picks]

    def export(self, *, labeled: bool = False, **filters: Any) -> Rows:
        """The items, with labels and metadata. The filters are those of `items`."""
        rows: Iterator[Json] = iter(())
        params = selection(filters)
        if params is not None and "ids" in params:
            listed = self.items(**filters)
            rows = (row for row in listed if row["label"] is not None or not labeled)
        elif params is not None:
            rows = self._paged("export", "items", labeled=labeled, **params)
        return Rows(rows, ["id", "text", "label", "inherited"], self._task)

    def export_complete(self, *, split: str | None = None) -> Rows:
        """Every item with a person's label or else the model's, its source and its confidence."""
        columns = ["id", "text", "label", "label_source", "confidence"]
        return Rows(self._complete_rows(split), columns, self._task)

    def _complete_rows(self, split: str | None) -> Iterator[Json]:
        cursor: int | None = 0
        certificates = set()
        while cursor is not None:
            page = self.call("export_complete", cursor=cursor, split=split)
            if page["items"]:
                certificates.add(page["certificate"])
            if len(certificates) > 1:
                raise CartalError("conflict", "the certificate changed during the export")
            yield from page["items"]
            cursor = page.get("cursor")

    def configure(self, **settings: Any) -> Json:
        """Change settings, such as `classes`, `descriptions`, `encoder` and `goal`."""
        if settings.get("classes") is not None and not isinstance(settings["classes"], str):
            settings["classes"] = names(settings["classes"])
        return self._change("project_set", **settings)

    def status(self) -> Json:
        return self.call("status")
