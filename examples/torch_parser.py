"""A small neural parser in PyTorch, which writes its parses of a corpus after each epoch.

    python examples/torch_parser.py CORPUS FOLDER [--epochs 8] [--seed 0]

It is a neural PCFG (Kim, Dyer and Rush 2019), trained on the likelihood of the words alone. It
decodes nothing: each line of FOLDER/epochN.jsonl has the probability of every span, as `scores`.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import torch

import gi_eval

PHRASES, TAGS, WIDTH, BATCH = 10, 20, 64, 16


def new_network(vocabulary: int) -> Any:
    """For the root, each phrase and each tag: an embedding, and from it the logits of its rules."""
    sizes = {"root": (1, PHRASES), "phrase": (PHRASES, (PHRASES + TAGS) ** 2)}
    sizes["tag"] = TAGS, vocabulary
    nn = torch.nn
    return nn.ModuleDict(
        {
            name: nn.Sequential(
                nn.Embedding(symbols, WIDTH),
                nn.Linear(WIDTH, WIDTH),
                nn.ReLU(),
                nn.Linear(WIDTH, rules),
                nn.Softmax(-1),
            )
            for name, (symbols, rules) in sizes.items()
        }
    )


def inside(network: Any, words: Any) -> tuple[Any, Any]:
    """ln P of sentences of one length, and zeros whose gradients are the spans' probabilities."""
    root, rules, emitted = (
        part(torch.arange(part[0].num_embeddings)).double() for part in network.values()
    )
    count, length = words.shape
    marks = torch.zeros(count, length + 1, length + 1, requires_grad=True)
    # chart[width][sentence, begin, symbol], with the phrases before the tags.
    chart = {1: torch.nn.functional.pad(emitted.T[words], (PHRASES, 0))}
    for width in range(2, length + 1):
        left = torch.stack([chart[k][:, : length - width + 1] for k in range(1, width)], -1)
        right = torch.stack([chart[width - k][:, k:] for k in range(1, width)], -2)
        phrases = (left @ right).flatten(2) @ rules.T * marks.diagonal(width, 1, 2).exp()[..., None]
        chart[width] = torch.nn.functional.pad(phrases, (0, TAGS))
    return (chart[length][:, 0, :PHRASES] @ root[0]).log(), marks


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("corpus")
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--epochs", type=int, default=8)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--max-length", type=int, default=40)
    options = arguments.parse_args()
    torch.manual_seed(options.seed)
    random.seed(options.seed)

    sentences = list(gi_eval.load_corpus(options.corpus, max_length=options.max_length).words)
    counts = Counter(word for words in sentences for word in words)
    # Words that occur once share the number 0.
    numbers = {word: n for n, word in enumerate((w for w in counts if counts[w] > 1), 1)}
    by_length = defaultdict(list)
    for row, words in enumerate(sentences):
        by_length[len(words)].append(row)
    batches = [
        (rows, torch.tensor([[numbers.get(word, 0) for word in sentences[row]] for row in rows]))
        for group in by_length.values()
        for rows in (group[start : start + BATCH] for start in range(0, len(group), BATCH))
    ]

    network = new_network(len(numbers) + 1)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.005)
    options.folder.mkdir(parents=True, exist_ok=True)
    for epoch in range(1, options.epochs + 1):
        for _, batch in random.sample(batches, len(batches)):
            optimiser.zero_grad()
            (-inside(network, batch)[0].mean()).backward()
            optimiser.step()
        lines = {}
        for rows, batch in batches:
            log_probs, marks = inside(network, batch)
            (scores,) = torch.autograd.grad(log_probs.sum(), marks)
            for row, matrix, log_prob in zip(
                rows, scores.tolist(), log_probs.tolist(), strict=True
            ):
                lines[row] = {"tokens": sentences[row], "scores": matrix, "log_prob": log_prob}
        text = "".join(json.dumps(lines[row]) + "\n" for row in sorted(lines))
        (options.folder / f"epoch{epoch}.jsonl").write_text(text)


if __name__ == "__main__":
    main()
