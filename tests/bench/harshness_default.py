"""The default model of `cartal moderate` on real reviews, none of which it was trained on."""

import json
from bisect import bisect_left, bisect_right
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from harness import CARTAL, DATA, print_header, print_row, require_data, timed

BANDS = {"1 to 10": (1, 10), "11 to 20": (11, 20), "21 to 30": (21, 30), "over 30": (31, 10**6)}
HARSHEST = 50


class Judged(NamedTuple):
    impolite: bool
    words: int
    characters: int
    score: float
    flagged: bool


def moderate(path: Path) -> list[dict[str, Any]]:
    output = timed(CARTAL, "moderate", path, "--json").output
    return [json.loads(line) for line in output.splitlines()]


def judge_iclr_rows() -> list[Judged]:
    """A row of several sentences has the score of its harshest."""
    rows = map(json.loads, (DATA / "reviews/politepeer.jsonl").open())
    iclr = {str(row["id"]): row for row in rows if row["venue"] == "ICLR"}
    with TemporaryDirectory() as folder:
        path = Path(folder, "iclr.jsonl")
        path.write_text(
            "".join(json.dumps({"id": i, "text": row["text"]}) + "\n" for i, row in iclr.items())
        )
        kindest_first = sorted(moderate(path), key=lambda sentence: -sentence["score"])
    worst = {sentence["id"]: sentence for sentence in kindest_first}
    return [
        Judged(
            impolite=row["tone"] <= 2,
            words=sum(any(map(str.isalnum, word)) for word in row["text"].split()),
            characters=len(row["text"]),
            score=worst[i]["score"],
            flagged=worst[i]["flagged"],
        )
        for i, row in iclr.items()
    ]


def auroc(impolite: list[float], rest: list[float]) -> float:
    """The chance that an impolite row has the lower value, with a tie as a half."""
    ordered = sorted(impolite)
    wins = sum(bisect_left(ordered, value) + bisect_right(ordered, value) for value in rest) / 2
    return wins / (len(impolite) * len(rest))


def print_band(name: str, rows: list[Judged]) -> None:
    impolite = [row for row in rows if row.impolite]
    rest = [row for row in rows if not row.impolite]
    print_row(
        name,
        f"{len(impolite)} of {len(rows):,}",
        f"{auroc([row.score for row in impolite], [row.score for row in rest]):.3f}",
        f"{auroc([row.characters for row in impolite], [row.characters for row in rest]):.3f}",
        *(f"{sum(row.flagged for row in part) / len(part):.1%}" for part in (impolite, rest)),
    )


def print_whole_reviews() -> None:
    sentences = moderate(DATA / "reviews/disapere-ratings.jsonl")
    flagged = [sentence for sentence in sentences if sentence["flagged"]]
    classes = Counter(sentence["class"] for sentence in sentences)
    print(f"\nDISAPERE: {len(flagged)} of {len(sentences):,} sentences are flagged", end=" ")
    print(f"({len(flagged) / len(sentences):.1%}),", end=" ")
    print(f"in {len({sentence['id'] for sentence in flagged})} reviews;", end=" ")
    print(f"{classes['poor-practice'] / len(sentences):.1%} are poor practice. The harshest:\n")
    for sentence in sorted(sentences, key=lambda sentence: sentence["score"])[:HARSHEST]:
        print(f"{sentence['score']:6.2f}  {sentence['text']}")


def main() -> None:
    require_data()
    rows = judge_iclr_rows()
    print_header(
        "Words", "Impolite", "AUROC", "AUROC of shortness", "Impolite flagged", "Others flagged"
    )
    print_band("any", rows)
    for name, (fewest, most) in BANDS.items():
        print_band(name, [row for row in rows if fewest <= row.words <= most])
    print_whole_reviews()


if __name__ == "__main__":
    main()
