"""What the server gives the labeling screen: guidelines as elements, and chosen metadata."""

import itertools
import json
import random

import pytest

NAMES = (f"screen-{i}" for i in itertools.count())


@pytest.fixture
def read(shared_stack):
    """From Markdown to the steps of its document."""
    project = next(NAMES)
    shared_stack.call("project_create", project=project)
    token = shared_stack.token("annotator", project=project, annotator="ana")

    def steps(markdown):
        shared_stack.call("project_set", project=project, guidelines=markdown)
        return shared_stack.call("guidelines", token)["steps"]

    return steps


def outline(steps):
    def text(step):
        if isinstance(step, dict):
            return f"({' '.join(map(str, step.values()))}:"
        return ")" if step is None else step

    return "".join(map(text, steps)).removeprefix("(div:").removesuffix(")")


def test_markdown_becomes_elements(read):
    for markdown, expected in [
        ("", ""),
        ("## A *b*", "(h2:A (em:b))"),
        ("one\ntwo_three_four", "(p:one\ntwo_three_four)"),
        ("3. a\n4. `<b>`", "(ol 3:(li:(p:a))(li:(p:(code:<b>))))"),
        ("a|b\n-|-\n1|2", "(table:(tr:(th:a)(th:b))(tr:(td:1)(td:2)))"),
        ("&amp; &#xe9; &#0; &#xD800; &what;", "(p:& é \ufffd \ufffd &what;)"),
        ("<script>x</script>", "(p:<script>x</script>\n)"),
        ("[a](https://a.test/?b&amp;c)", "(p:(a https://a.test/?b&c:a))"),
        ("![a](http://a.test/b.png)", "(p:(a http://a.test/b.png:a))"),
    ]:
        assert outline(read(markdown)) == expected


def test_only_web_and_mail_addresses_become_links(read):
    for address in ["javascript:x", "JaVa&#115;cript:x", "data:,x", "//a.test", "#token=x", ""]:
        assert outline(read(f"[a]({address})")) == "(p:a)"


def test_markdown_that_expands_too_far_stays_text(read):
    references = f"[a]: https://a.test/{'b' * 100_000}\n\n" + "[a] " * 30_000
    table = "|a" * 20_000 + "\n" + "|-" * 20_000 + "\n" + "b\n" * 50_000
    for markdown in [">" * 1000 + "a", references, table]:
        assert read(markdown) == [{"tag": "p"}, markdown, None]


def test_every_element_of_any_markdown_is_closed(read):
    rng = random.Random(1)
    marks = [*"*_`~[]()<>!#|-\\&; \n\té", "\n\n", "1. ", "https://a.test", "a|b\n-|-\n", "```"]
    for _ in range(40):
        steps = read("".join(rng.choices(marks, k=300)))
        changes = [isinstance(step, dict) - (step is None) for step in steps]
        *inner, last = itertools.accumulate(changes)
        assert min(inner) > 0 and last == 0


def test_annotators_get_the_chosen_metadata_and_no_other(shared_stack, tmp_path):
    project = next(NAMES)
    metadata = {"rater": "x", 'a"\\,}': [{"rater": "]"}, []], "tweet": 2**62 + 1, "é": "\\"}
    file = tmp_path / "items.jsonl"
    file.write_text(json.dumps({"id": "1", "text": "a text", **metadata}))
    shared_stack.cartal("import", project, file)
    token = shared_stack.token("annotator", project=project, annotator="ana")

    def shown():
        return shared_stack.call("next", token, resume=True)["items"][0].get("metadata")

    assert shown() is None
    del metadata["rater"]
    shared_stack.call("project_set", project=project, show_metadata=[*metadata, "absent"])
    assert shown() == metadata
    shared_stack.cartal("project", "set", project, "--show-metadata", "tweet,é")
    assert list(shown()) == ["tweet", "é"]
    shared_stack.cartal("project", "set", project, "--show-metadata", "")
    assert shown() is None
