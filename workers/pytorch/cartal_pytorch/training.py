"""The training loop. It records outputs; maps and picks are made of them in C."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from .networks import Ids, Network

BATCH = 32
# A batch is drawn from this many batches' worth of items, by length, to save padding.
BATCHES_SORTED_TOGETHER = 8
WARMUP_SHARE = 0.1

Report = Callable[[int, int], None]


@dataclass
class Lesson:
    task: str  # classify, multilabel or regress
    train: list[Ids]
    targets: Tensor  # a class for each item, or a row of values
    epochs: int
    seed: int
    rate: float | None = None
    class_weights: Tensor | None = None


def _forward(network: Network, items: list[Ids]) -> tuple[Tensor, Tensor]:
    # An empty text is one padding token, as a network needs something to read.
    lengths = [max(len(ids), 1) for ids in items]
    width = max(lengths)
    padded = torch.tensor([[*ids] + [network.padding_id] * (width - len(ids)) for ids in items])
    mask = torch.arange(width) < torch.tensor(lengths)[:, None]
    device = network.head.weight.device
    logits, representations = network(padded.to(device), mask.to(device))
    return logits, representations


def _outputs(network: Network, logits: Tensor) -> Tensor:
    if network.score_range is None:
        return logits
    low, high = network.score_range
    return (low + high) / 2 + (high - low) / 2 * torch.tanh(logits)


def _loss(network: Network, lesson: Lesson, outputs: Tensor, targets: Tensor) -> Tensor:
    weights = None if lesson.class_weights is None else lesson.class_weights.to(outputs.device)
    if network.score_range is not None:
        low, high = network.score_range
        unit = (high - low) / 2 or 1.0
        return functional.smooth_l1_loss(outputs / unit, targets / unit)
    if lesson.task == "multilabel":
        return functional.binary_cross_entropy_with_logits(outputs, targets, pos_weight=weights)
    return functional.cross_entropy(outputs, targets, weight=weights)


def _cut(order: list[int], size: int) -> list[list[int]]:
    return [order[start : start + size] for start in range(0, len(order), size)]


def _shuffled_batches(items: list[Ids], rng: random.Random) -> list[list[int]]:
    # Small batches give a small seed enough steps to learn from.
    size = min(BATCH, max(4, len(items) // 32))
    order = rng.sample(range(len(items)), len(items))
    batches = [
        batch
        for part in _cut(order, size * BATCHES_SORTED_TOGETHER)
        for batch in _cut(sorted(part, key=lambda i: len(items[i])), size)
    ]
    rng.shuffle(batches)
    return batches


@torch.no_grad()
def apply(network: Network, items: list[Ids], report: Report) -> tuple[Tensor, Tensor]:
    """The items' outputs and representations."""
    network.eval()
    outputs = torch.zeros(len(items), network.head.out_features)
    representations = torch.zeros(len(items), network.head.in_features)
    batches = _cut(sorted(range(len(items)), key=lambda i: len(items[i])), BATCH)
    for done, batch in enumerate(batches):
        report(done, len(batches))
        logits, hidden = _forward(network, [items[i] for i in batch])
        outputs[batch] = _outputs(network, logits).cpu()
        representations[batch] = hidden.cpu()
    return outputs, representations


def train(network: Network, lesson: Lesson, report: Report) -> Iterator[Tensor]:
    """Yields after each epoch the training items' outputs, each from before its own update."""
    if lesson.task == "regress":
        network.score_range = (float(lesson.targets.min()), float(lesson.targets.max()))
    rng = random.Random(lesson.seed)
    epochs = [_shuffled_batches(lesson.train, rng) for _ in range(lesson.epochs)]
    steps = sum(map(len, epochs))
    optimizer = network.optimizer(lesson.rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARMUP_SHARE * steps), 1 - step / steps)
    )
    for batches in epochs:
        network.train()
        recorded = torch.zeros(len(lesson.train), network.head.out_features)
        for batch in batches:
            report(schedule.last_epoch, steps)
            outputs = _outputs(network, _forward(network, [lesson.train[i] for i in batch])[0])
            recorded[batch] = outputs.detach().cpu()
            loss = _loss(network, lesson, outputs, lesson.targets[batch].to(outputs.device))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
        if not recorded.isfinite().all():
            raise ValueError("training diverged: lower the learning rate")
        yield recorded
