"""The networks: a pretrained encoder or a BiLSTM, each under a small head."""

import json
import sys
from collections.abc import Sequence
from typing import Any, cast

import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

Ids = Sequence[int]

LSTM_UNITS = 128
MAX_TOKENS = 512
# These families may be named without their owner, as they are for --encoder.
SENTENCE_ENCODERS = ("all-", "paraphrase-", "multi-qa-")


class Network(nn.Module):
    """Maps a padded batch of token ids to (logits, representations)."""

    head: nn.Linear
    padding_id = 0
    # For scores: the lowest and highest seen in training, between which tanh places an output.
    score_range: tuple[float, float] | None = None

    def describe(self) -> dict[str, Any]:
        """What restore() needs beside the weights."""
        raise NotImplementedError

    def optimizer(self, rate: float | None) -> torch.optim.Optimizer:
        raise NotImplementedError


class Transformer(Network):
    """Any Hugging Face encoder. A text's representation is the mean of its last layer."""

    def __init__(self, body: Any, tokenizer: Tokenizer, n_outputs: int) -> None:
        super().__init__()
        self.body = body
        self.tokenizer = tokenizer
        self.padding_id = getattr(body.config, "pad_token_id", None) or 0
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(body.config.hidden_size, n_outputs)

    @classmethod
    def pretrained(cls, name: str, n_outputs: int) -> "Transformer":
        # Imported late: it takes seconds, and a BiLSTM does not need it.
        from transformers import AutoModel, AutoTokenizer, logging

        if not sys.stderr.isatty():
            cast(Any, logging).disable_progress_bar()
        if name.startswith(SENTENCE_ENCODERS) and "/" not in name:
            name = f"sentence-transformers/{name}"
        wrapper: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        body = AutoModel.from_pretrained(name, trust_remote_code=False).float()
        if body.config.is_encoder_decoder:
            raise ValueError(f"{name} has a decoder too: name an encoder, such as BERT or RoBERTa")
        positions = getattr(body.config, "max_position_embeddings", MAX_TOKENS)
        tokenizer = wrapper.backend_tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(min(MAX_TOKENS, positions, wrapper.model_max_length))
        return cls(body, tokenizer, n_outputs)

    @classmethod
    def described(cls, description: dict[str, Any]) -> "Transformer":
        from transformers import AutoConfig, AutoModel

        # A model file may come from anyone, and these settings can name code to fetch and run.
        settings = {
            key: value
            for key, value in description["config"].items()
            if "implementation" not in key and key not in ("auto_map", "quantization_config")
        }
        auto_model: Any = AutoModel
        body = auto_model.from_config(AutoConfig.for_model(**settings), trust_remote_code=False)
        tokenizer = Tokenizer.from_str(description["tokenizer"])
        return cls(body.float(), tokenizer, description["outputs"])

    def describe(self) -> dict[str, Any]:
        config = json.loads(self.body.config.to_json_string())
        return {"kind": "transformer", "config": config, "tokenizer": self.tokenizer.to_str()}

    def tokenize(self, texts: list[str]) -> list[Ids]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch(texts)]

    def optimizer(self, rate: float | None) -> torch.optim.Optimizer:
        # Narrow models need larger steps: 1e-4 at width 384 and 2.5e-5 at 768.
        rate = rate or min(1e-3, 1e-4 * (384 / self.head.in_features) ** 2)
        groups: list[dict[str, Any]] = [
            {"params": self.body.parameters()},
            {"params": self.head.parameters(), "lr": 10 * rate},
        ]
        return torch.optim.AdamW(groups, lr=rate, weight_decay=0.01, fused=True)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.body(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return self.head(self.dropout(mean)), mean


class BiLstm(Network):
    """Two bidirectional layers over frozen word vectors, which are no part of the model."""

    def __init__(self, vectors_id: str, dimension: int, n_outputs: int) -> None:
        super().__init__()
        self.vectors_id = vectors_id
        self.lstm = nn.LSTM(
            dimension, LSTM_UNITS, num_layers=2, bidirectional=True, dropout=0.3, batch_first=True
        )
        self.dropout = nn.Dropout(0.3)
        self.head = nn.Linear(2 * LSTM_UNITS, n_outputs)
        self.vectors = torch.zeros(1, dimension)

    def use_vectors(self, vectors: Tensor) -> None:
        """Sets the rows that ids stand for."""
        self.vectors = vectors.to(self.head.weight.device)

    def describe(self) -> dict[str, Any]:
        return {"kind": "bilstm", "vectors": self.vectors_id, "dimension": self.lstm.input_size}

    def optimizer(self, rate: float | None) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.parameters(), lr=rate or 1e-3, weight_decay=1e-3)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        rnn = nn.utils.rnn
        words = self.dropout(self.vectors[ids])
        packed = rnn.pack_padded_sequence(words, mask.sum(1).cpu(), True, enforce_sorted=False)
        states, _ = rnn.pad_packed_sequence(self.lstm(packed)[0], True, padding_value=-1.0)
        strongest = states.amax(1)  # states are above -1, so padding never wins
        return self.head(self.dropout(strongest)), strongest


def serialize(network: Network) -> bytes:
    """A u32 length, a JSON description, then the weights as safetensors: data and no code."""
    common = {"outputs": network.head.out_features, "score_range": network.score_range}
    description = json.dumps(network.describe() | common).encode()
    weights = {name: value.cpu().clone() for name, value in network.state_dict().items()}
    return len(description).to_bytes(4, "little") + description + safetensors.torch.save(weights)


def restore(data: bytes) -> Network:
    end = 4 + int.from_bytes(data[:4], "little")
    description = json.loads(data[4:end])
    network: Network
    if description["kind"] == "bilstm":
        network = BiLstm(description["vectors"], description["dimension"], description["outputs"])
    else:
        network = Transformer.described(description)
    network.score_range = description["score_range"]
    network.load_state_dict(safetensors.torch.load(data[end:]))
    return network
