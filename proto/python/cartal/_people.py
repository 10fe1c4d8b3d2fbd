"""Annotators: their votes, their standing, the questions that test them, and their flags."""

from collections.abc import Iterable
from typing import Any

from . import _inputs
from ._calls import Calls
from ._transport import Json
from .tables import Table


class People(Calls):
    def votes(self, annotator: str | None = None) -> Table:
        """Every vote that stands, or one annotator's."""
        rows = self._paged("votes", "votes", annotator=annotator)
        return self._table(rows, "id annotator label source final")

    def history(self, *, annotator: str | None = None, id: str | int | None = None) -> Table:
        """Every label, skip and retraction, oldest first."""
        item = None if id is None else _inputs.names(id)[0]
        rows = self._paged("history", "events", annotator=annotator, id=item)
        return self._table(rows, "event time id annotator source kind label")

    def conflicts(self) -> Table:
        """The texts whose votes differ, ties included."""
        return self._table(self._paged("conflicts", "conflicts"), "id text label tie votes")

    def agreement(self, order: Iterable[Any] | None = None) -> Json:
        """Alphas and kappas, with Tables of `annotators`, `pairs` and `confused` labels.

        `order` lists the classes from low to high, where they are ratings.
        """
        result = self.call("agreement", order=None if order is None else _inputs.names(order))
        return result | {
            "annotators": self._table(result["annotators"], "annotator votes agreement quality"),
            "pairs": self._table(result["pairs"], "first second shared agreement kappa"),
            "confused": self._table(result["confused"], "first second texts"),
        }

    def annotators(self) -> Table:
        """Each one's standing, counts and marks."""
        rows = self.call("annotators")["annotators"]
        return self._table(rows, "annotator standing answers skips set_aside test checks")

    def exclude(self, annotator: str, *, keep_labels: bool = False) -> Json:
        """Stop an annotator, and unless `keep_labels` set their labels and skips aside."""
        return self._change("annotator_exclude", annotator=annotator, keep_labels=keep_labels)

    def admit(self, annotator: str) -> Json:
        """Let an annotator label, and count their work again."""
        return self._change("annotator_admit", annotator=annotator)

    def questions(self) -> Table:
        """The qualification test and the hidden checks."""
        return self._table(self.call("questions")["questions"], "kind id text label")

    def set_questions(
        self,
        *,
        test: Iterable[Any] | None = None,
        checks: Iterable[Any] | None = None,
        pass_share: float | None = None,
        check_every: int | None = None,
    ) -> None:
        """`test` and `checks` are ids of items that have a final label."""
        self.call(
            "questions_set",
            test=None if test is None else _inputs.names(test),
            checks=None if checks is None else _inputs.names(checks),
            check_every=check_every,
            **{"pass": pass_share},
        )

    def flag(self, id: str | int, comment: str | None = None, *, withdraw: bool = False) -> None:
        """Tell the owner about an item."""
        self._act("flag", id=_inputs.names(id)[0], comment=comment, withdraw=withdraw)

    def flags(self) -> Table:
        return self._table(self._paged("flags", "flags"), "id annotator time comment text")

    def resolve_flags(self, *ids: str | int) -> int:
        """Remove all flags of these items. Returns how many those were."""
        return int(self.call("flags_resolve", ids=_inputs.names(ids))["resolved"])
