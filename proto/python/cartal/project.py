"""One project's operations, typed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeVar

from ._transport import Json, failure
from .errors import CartalError

#: A class, several classes, or a score.
Label = str | Sequence[str] | float

_ITEMS_PER_CALL = 1000
_T = TypeVar("_T")


@dataclass(frozen=True)
class Item:
    id: str
    text: str


@dataclass(frozen=True)
class Pick(Item):
    rank: int
    score: float


@dataclass(frozen=True)
class Batch:
    """Leased items, best first. With none, `status` says whether some may still come back."""

    items: Sequence[Item]
    status: Literal["ok", "leased", "exhausted"]
    retry_after: float | None

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


def _pages(values: Iterable[_T]) -> Iterator[list[_T]]:
    remaining = iter(values)
    while page := list(islice(remaining, _ITEMS_PER_CALL)):
        yield page


class Project:
    """Made by `Client.project`."""

    def __init__(self, call: Callable[..., Json], name: str, annotator: str | None) -> None:
        self._call = call
        self.name = name
        self.annotator = annotator

    def call(self, op: str, /, **params: Any) -> Json:
        """Run any operation on this project."""
        return self._call(op, project=self.name, **params)

    def _act(self, op: str, **params: Any) -> Json:
        return self.call(op, annotator=self.annotator, **params)

    def add(self, items: Iterable[Mapping[str, Any]]) -> int:
        """Import {id, text, label, metadata} rows, 1,000 at a time. Returns how many were new."""
        return sum(self.call("import", items=page)["added"] for page in _pages(map(dict, items)))

    def next(self, n: int = 1, *, ttl: float | None = None) -> Batch:
        """Lease up to `n` items for `ttl` seconds. Never waits for training."""
        result = self._act("next", n=n, ttl=ttl)
        items = [Item(item["id"], item["text"]) for item in result["items"]]
        return Batch(items, result["status"], result.get("retry_after"))

    def label(self, labels: Mapping[str, Label]) -> None:
        """Record labels by id, all or none. They are on disk when this returns."""
        self._act("label", labels=[{"id": id, "label": label} for id, label in labels.items()])

    def skip(self, *ids: str) -> None:
        """Pass items on to other annotators."""
        self._act("skip", ids=ids)

    def retract(self, *ids: str) -> None:
        """Withdraw this annotator's labels."""
        self._act("retract", ids=ids)

    def undo(self) -> Item:
        """Take back the latest label or skip, and return its item."""
        result = self._act("undo")
        return Item(result["id"], result["text"])

    def renew(self, *ids: str, ttl: float | None = None) -> list[str]:
        """Extend these leases, or all. Returns the ids that went to somebody else."""
        return list(self._act("renew", ids=ids or None, ttl=ttl)["lost"])

    def release(self, *ids: str) -> None:
        """Give these items back unanswered, or all."""
        self._act("release", ids=ids or None)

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

    def export(self, *, labeled: bool = False) -> Iterator[Json]:
        """Every item, or every labeled one, with its label and metadata."""
        cursor: int | None = 0
        while cursor is not None:
            page = self.call("export", cursor=cursor, labeled=labeled)
            yield from page["items"]
            cursor = page.get("cursor")

    def export_complete(self, *, split: str | None = None) -> Iterator[Json]:
        """Every item with a person's label or else the model's, its source and its confidence."""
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

    def label_errors(self, n: int = 100) -> list[Json]:
        """Labels that are likely wrong, the most doubtful first, each with a `suggested` one."""
        return list(self.call("label_errors", count=n)["items"])

    def configure(self, **settings: Any) -> Json:
        """Change settings, such as `classes`, `descriptions`, `encoder` and `goal`."""
        return self.call("project_set", **settings)

    def status(self) -> Json:
        return self.call("status")
