"""`pretrained` on real small models, against the same sums done one sentence at a time."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import gi_eval
from gi_eval.data.strings import Strings
from gi_eval.inducers.pretrained import Pretrained
from gi_eval.runtime import registry
from tests.support import OWLS

ENCODER, CAUSAL = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
SENTENCES = [["The", "unbracketable", "owl", "can't", "sleep", "."], ["Owls", "naïvely", "hoot"]]


@pytest.fixture(scope="module")
def transformers():
    if not registry.has_extra("pretrained"):
        pytest.skip("it needs the extra pretrained")
    import transformers

    return transformers


@pytest.mark.parametrize("source", ["hidden", "attention"])
def test_distances_are_between_words_pooled_from_subwords(transformers, source):
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    network = transformers.AutoModel.from_pretrained(ENCODER, attn_implementation="eager")
    parses = Pretrained(ENCODER, 3, source).parse(Strings.from_lists(SENTENCES))
    for words, parse in zip(SENTENCES, parses, strict=True):
        given = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        output = network(**given, output_hidden_states=True, output_attentions=True)
        parts = [slice(*given.word_to_tokens(word)) for word in range(len(words))]
        assert given.input_ids.shape[1] > len(words) + 2
        states = output.hidden_states[3][0].detach().numpy()
        points = np.array([[states[part].mean(0)] for part in parts])
        if source == "attention":
            heads = output.attentions[2][0].detach().numpy()
            sums = np.array([[[h[a, b].sum() for b in parts] for h in heads] for a in parts])
            points = np.sqrt(sums / sums.sum(-1, keepdims=True) / 2)
        expected = np.linalg.norm(points[1:] - points[:-1], axis=-1).mean(-1)
        assert parse["distances"] == pytest.approx(expected, rel=1e-3)


def test_a_causal_model_has_a_likelihood(transformers):
    tokenizer = transformers.AutoTokenizer.from_pretrained(CAUSAL)
    network = transformers.AutoModelForCausalLM.from_pretrained(CAUSAL)
    nats = 0.0
    for words in SENTENCES:
        ids = tokenizer(
            f"<|endoftext|>{' '.join(words)}<|endoftext|>", return_tensors="pt"
        ).input_ids
        nats += network(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
    row = gi_eval.score(SENTENCES, f"pretrained:model={CAUSAL}", metric="likelihood", jobs=1).iloc[
        0
    ]
    assert row.log_loss == pytest.approx(nats / math.log(2) / 11, rel=1e-4)


def test_compression_charges_a_causal_model_for_the_lower_cased_text_and_its_marks(transformers):
    tokenizer = transformers.AutoTokenizer.from_pretrained(CAUSAL)
    network = transformers.AutoModelForCausalLM.from_pretrained(CAUSAL)
    ids = tokenizer(
        "<|endoftext|>yes , the owl slept .<|endoftext|>", return_tensors="pt"
    ).input_ids
    bits = network(ids, labels=ids).loss.item() * (ids.shape[1] - 1) / math.log(2)
    text, spec = [["Yes", ",", "the", "Owl", "slept", "."]] * 2, f"pretrained:model={CAUSAL}"
    row = gi_eval.score(text, spec, metric="compression", jobs=1).iloc[0]
    assert row.bits_per_word == pytest.approx(bits / 4, rel=1e-4)


def test_rows_say_what_it_had_and_two_biases_share_one_pass(transformers, small, monkeypatch):
    passes, batches = [], Pretrained._batches
    monkeypatch.setattr(
        Pretrained, "_batches", lambda *a, **k: passes.append(1) or batches(*a, **k)
    )
    spec = f"pretrained:model={ENCODER},from=attention"
    table = gi_eval.score(small, [spec, f"{spec},bias=1000", "right"], jobs=1)
    assert list(table.pretrained) == [True, True, None]
    assert (table.bias[1], len(passes)) == (1000, 1)
    assert table.f1[0] != table.f1[1] == table.f1[2]


def test_a_folder_its_window_and_its_stored_results(transformers, save, program):
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    config = transformers.BertConfig(hidden_size=12, num_hidden_layers=1, max_position_embeddings=8)
    gold, spec = save("owls.mrg", OWLS), "pretrained:model=folder"
    transformers.BertModel(config).save_pretrained("folder")
    assert "save the tokenizer" in program.error("score", gold, "-i", spec)
    tokenizer.save_pretrained("folder")
    # With [CLS] and [SEP], two sentences have 8 subwords or fewer, and one has more.
    assert program.rows("score", gold, "-i", spec)[0]["fallbacks"] == 1
    assert "from 0 to 1" in program.error("score", gold, "-i", f"{spec},layer=2")

    def computed():
        return gi_eval.run(gold, spec, scores_only=True, jobs=1).attrs["computed"]

    assert (computed(), computed()) == (1, 0)
    transformers.BertModel(config).save_pretrained("folder")
    assert computed() == 1
    file = Path("folder/config.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"num_hidden_layers": 2}))
    assert "lack weights" in program.error("score", gold, "-i", spec)


def test_an_unknown_model_is_one_message(transformers, program):
    message = program.error("score", "flights", "-i", "pretrained:model=./no/such/folder")
    assert "or a folder that save_pretrained wrote" in message


def test_a_missing_extra_is_one_message(program, monkeypatch):
    monkeypatch.setitem(registry.EXTRAS, "pretrained", ["no_such_module"])
    assert "[pretrained]" in program.error("score", "flights", "-i", "pretrained")
