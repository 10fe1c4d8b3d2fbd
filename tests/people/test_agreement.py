"""`agreement`, from files and from a project, against published figures."""

import json

from pytest import approx, mark

# Krippendorff's example of 4 observers and 12 units: nominal 0.743, ordinal 0.815, interval 0.849.
OBSERVERS = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}
GRADES = ["never", "rarely", "sometimes", "often", "always"]


def wide(path, spell=str):
    rows = [
        [f"u{i}", *("" if v == "." else spell(v) for v in votes)]
        for i, votes in enumerate(zip(*OBSERVERS.values(), strict=True))
    ]
    path.write_text("".join(",".join(row) + "\n" for row in [["id", *OBSERVERS], *rows]))
    return path


def test_ratings_get_the_ordinal_alpha_or_a_note(shared_stack, tmp_path):
    def measure(spell, *options):
        path = wide(tmp_path / "r.csv", spell)
        return shared_stack.json("agreement", path, "--votes", "A,B,C,D", *options)[0]

    def word(v):
        return GRADES[int(v) - 1]

    for result in [
        measure(str),
        measure(lambda v: f"{v} stars"),
        measure(word, "--order", ",".join(GRADES)),
    ]:
        assert (result["alpha"], result["ordinal_alpha"]) == approx((0.743, 0.815), abs=5e-4)
        assert (result["shared"], result["conflicts"]) == (11, 3)
    scores = measure(str, "--task", "regress")
    assert (scores["alpha"], scores["ordinal_alpha"]) == approx((0.849, 0.815), abs=5e-4)
    assert "fleiss_kappa" not in scores
    assert "ordinal_alpha" not in measure(word) and "look like ratings" in measure(word)["note"]
    assert "note" not in measure(lambda v: f"topic {v}")
    lacking = ["--votes", "A,B,C,D", "--order", "topic 1,topic 2"]
    assert "lacks 'topic 3'" in shared_stack.run("agreement", tmp_path / "r.csv", *lacking).stderr


def test_a_project_and_its_votes_in_a_file_agree(team, tmp_path):
    p = team(12)
    for name, votes in OBSERVERS.items():
        p.label(name, {f"i{i}": v for i, v in enumerate(votes) if v != "."})
    p.label("owner", {"i0": "5"}, final=True)
    (tmp_path / "votes.jsonl").write_text(p.stack.cartal("votes", p.name, "--json"))
    (from_file,) = p.stack.json("agreement", tmp_path / "votes.jsonl")
    (from_project,) = p.stack.json("agreement", p.name)
    assert from_file.items() <= from_project.items()
    assert from_project["confused"][:2] == [
        {"first": "1", "second": "2", "texts": 2},
        {"first": "2", "second": "3", "texts": 2},
    ]


def test_a_file_for_each_annotator(shared_stack, tmp_path):
    """They agree on 35 of 50, and would on half by chance."""
    answers = ["yy"] * 20 + ["yn"] * 5 + ["ny"] * 10 + ["nn"] * 15
    for who, name in enumerate(["ana", "ben"]):
        rows = [json.dumps({"text": f"text {i}", "label": a[who]}) for i, a in enumerate(answers)]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(rows[:: -1 if who else 1]))
    (result,) = shared_stack.json("agreement", "ana.jsonl", "ben.jsonl", cwd=tmp_path)
    assert (result["cohen_kappa"], result["pairs"][0]["agreement"]) == (0.4, 0.7)
    alone = shared_stack.run("agreement", "ana.jsonl", cwd=tmp_path)
    assert alone.returncode == 1 and "no item has labels from two people" in alone.stderr
    assert "absent.csv is no file" in shared_stack.run("agreement", "absent.csv").stderr


@mark.parametrize(
    "content, options",
    [
        ("r1,r2\nx,x\nx,x\nx,y\ny,y\n,y\n", ["--votes", "r1,r2"]),
        (
            "id,text,annotator,label\n"
            + "".join(f"{i},t{i // 2},r{i % 2},{label}\n" for i, label in enumerate("xxxxxyyy")),
            [],
        ),
    ],
    ids=["bare matrix", "row numbers as ids"],
)
def test_items_without_usable_ids(shared_stack, tmp_path, content, options):
    (tmp_path / "v.csv").write_text(content)
    (result,) = shared_stack.json("agreement", tmp_path / "v.csv", *options)
    assert (result["shared"], result["cohen_kappa"]) == (4, 0.5)
