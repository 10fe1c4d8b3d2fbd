"""Prints tests/unit/encoders/minilm.json: what sentence-transformers gives for awkward texts."""

import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

model = SentenceTransformer("all-MiniLM-L6-v2", device="cpu")
texts = json.loads((Path(__file__).parent / "awkward.json").read_text()) + ["a b, " * 100]
ids = model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)["input_ids"]
cases = [
    {
        "text": text,
        "ids": " ".join(map(str, tokens)),
        "every_32nd": [round(float(x), 6) for x in row[::32]],
    }
    for text, tokens, row in zip(texts, ids, model.encode(texts, batch_size=1), strict=True)
]
print("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]")
