"""What the tests against Label Studio and against its mock share."""

CONFIG = """<View>
  <Text name="sentence" value="$body"/>
  <Choices name="tone" toName="sentence"><Choice value="harsh"/><Choice value="mild"/></Choices>
</View>"""

TEXTS = [
    f"the {part} is {word}"
    for part in ["proof", "title", "method", "abstract", "figure", "table"]
    for word in ["dreadful", "lovely", "awful rubbish", "quite nice"]
]
ITEMS = [{"id": f"s{i}", "text": text} for i, text in enumerate(TEXTS)]


def tone_of(text):
    """A simulated annotator's label."""
    return "harsh" if "ful" in text else "mild"


def result(*classes, from_name="tone", to_name="sentence"):
    value = {"choices": list(classes)}
    return [{"from_name": from_name, "to_name": to_name, "type": "choices", "value": value}]


def labels(stack, project):
    """By text."""
    return {row["text"]: row["label"] for row in stack.json("export", project) if row["label"]}
