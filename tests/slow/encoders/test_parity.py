"""cartal's token ids and vectors against those of sentence-transformers."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from tests.slow.encoders.comparison import MODELS, cartal_embed, cartal_ids, cosines, suite_texts

AWKWARD = json.loads((Path(__file__).parent / "awkward.json").read_text())
LONG = ["The committee reviewed the proposal again. " * 200, "自然语言处理很有趣" * 300, "a" * 5000]
TEXTS = AWKWARD + LONG + suite_texts(20)


@pytest.fixture(scope="module", params=MODELS)
def pair(request):
    return request.param, SentenceTransformer(request.param, device="cpu")


def differing_ids(name, peer, texts):
    theirs = peer.tokenizer(texts, truncation=True, max_length=peer.max_seq_length)["input_ids"]
    ours = cartal_ids(name, texts)
    return [ascii(text) for text, a, b in zip(texts, ours, theirs, strict=True) if a != b]


def characters():
    """The planes that have any, and the start of the private ones."""
    spans = [range(1, 0xD800), range(0xE000, 0x33000), range(0xE0000, 0xE0200), [0xF0000, 0x10FFFF]]
    return [chr(c) for span in spans for c in span]


def test_ids_of_real_and_awkward_texts(pair):
    assert differing_ids(*pair, TEXTS + suite_texts(2000)) == []


def test_ids_of_every_character(pair):
    every = characters()
    texts = [" ".join(f"a{c}b" for c in every[i : i + 16]) for i in range(0, len(every), 16)]
    assert differing_ids(*pair, texts) == []


def test_ids_of_random_mixtures(pair):
    rng = random.Random(0)
    parts = sorted(set("".join(AWKWARD))) + " ".join(AWKWARD).split() + [" "] * 100
    texts = ["".join(rng.choices(parts, k=rng.randrange(30))) for _ in range(10_000)]
    assert differing_ids(*pair, texts) == []


def test_vectors(pair):
    name, peer = pair
    theirs = peer.encode(TEXTS, batch_size=4)
    exact, quick = (cartal_embed(spec, TEXTS)[0] for spec in (name, name + ":int8"))
    print(
        f"\n{name}, {len(TEXTS)} texts: least cosine {cosines(exact, theirs).min():.9f}, "
        f"largest difference {np.abs(exact - theirs).max():.1e}; int8: least cosine "
        f"{cosines(quick, theirs).min():.4f}, mean {cosines(quick, theirs).mean():.4f}"
    )
    assert cosines(exact, theirs).min() >= 0.9999
    assert np.abs(exact - theirs).max() < 1e-4
    assert cosines(quick, theirs).min() >= 0.99


@pytest.mark.parametrize(
    "kind, tokenizer, dtype, pooling",
    [
        ("bert", "google-bert/bert-base-cased", torch.float16, "cls"),
        ("distilbert", "distilbert/distilbert-base-uncased", torch.bfloat16, "max"),
        ("mpnet", "sentence-transformers/all-mpnet-base-v2", torch.float32, "mean"),
        ("xlm-roberta", "FacebookAI/xlm-roberta-base", torch.float32, "mean_sqrt_len_tokens"),
    ],
)
def test_every_family_as_saved_today(tmp_path, kind, tokenizer, dtype, pooling):
    """Small random models, with sizes that are no multiple of a vector register."""
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer, model_max_length=200)
    sizes = {"hidden_size": 78, "num_attention_heads": 3, "num_hidden_layers": 2}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 100
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    model = transformers.AutoModelForMaskedLM.from_config(config)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    plain, modular = str(tmp_path / "plain"), str(tmp_path / "modular")
    model.to(dtype).save_pretrained(plain)
    tokenizer.save_pretrained(plain)

    peer = SentenceTransformer(plain, device="cpu", model_kwargs={"dtype": torch.float32})
    texts = AWKWARD + LONG
    assert differing_ids(plain, peer, texts) == []
    assert np.allclose(cartal_embed(plain, texts)[0], peer.encode(texts), atol=1e-4)
    peer[1] = type(peer[1])(sizes["hidden_size"], pooling_mode=pooling)
    peer.save(modular, create_model_card=False)
    assert np.allclose(cartal_embed(modular, texts)[0], peer.encode(texts), atol=1e-4)
