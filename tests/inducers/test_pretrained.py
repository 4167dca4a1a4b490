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
    passes, subwords = [], Pretrained._subwords
    monkeypatch.setattr(Pretrained, "_subwords", lambda *a: passes.append(1) or subwords(*a))
    spec = f"pretrained:model={ENCODER},from=attention"
    table = gi_eval.score(small, [spec, f"{spec},bias=1000", "right"], jobs=1)
    assert list(table.pretrained) == [True, True, None]
    assert (table.bias[1], len(passes)) == (1000, 1)
    assert table.f1[0] != table.f1[1] == table.f1[2]


def test_a_folder_its_window_and_its_stored_results(transformers, save, program):
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    config = transformers.BertConfig(hidden_size=12, num_hidden_layers=1, max_position_embeddings=8)
    gold, spec = save("owls.mrg", OWLS), "pretrained:model=folder,from=hidden"
    transformers.BertModel(config).save_pretrained("folder")
    assert "save the tokenizer" in program.error("score", gold, "-i", spec)
    tokenizer.save_pretrained("folder")
    # With [CLS] and [SEP], two sentences have 8 subwords or fewer, and one has more.
    assert program.rows("score", gold, "-i", spec)[0]["fallbacks"] == 1
    assert "layers [0, 1]" in program.error("score", gold, "-i", f"{spec},layer=2")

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


def test_penns_escapes_are_read_as_the_text_had_them(transformers):
    lines = r"`` a ` 1\/2 ' -LCB- owl -rcb- \* ''", """ " a ' 1/2 ' { owl } * " """
    penn, text = (Strings.from_lists([line.split()]) for line in lines)
    model = Pretrained(CAUSAL)
    assert model.parse(penn)[0]["distances"] == pytest.approx(model.parse(text)[0]["distances"])
    assert model.log_prob(penn) == pytest.approx(model.log_prob(text))
    # A model that release 0.3.0 saved has no such state, and reads the escapes as it did.
    earlier = Pretrained(CAUSAL)
    earlier.restore({"seed": 0})
    assert earlier.log_prob(penn) < earlier.log_prob(text) - 15


WORDS = ["a", "b", "a", "c", "b"]
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<s>", "<unk>"]
TINY = {"vocab_size": 8, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 4}
TINY |= {"num_attention_heads": 2, "num_key_value_heads": 2, "initializer_range": 0.5}


@pytest.fixture
def saved(transformers, tmp_path):
    """Saves a model with random weights beside a tokenizer of three words, and gives the folder."""
    import tokenizers
    import torch

    torch.manual_seed(0)

    def save(network, prefix=None, bos_token="<s>", **more):
        vocabulary = {token: place for place, token in enumerate([*SPECIAL, *"abc"])}
        backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
        backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        backend.add_special_tokens(SPECIAL)
        if prefix:
            added = [(token, vocabulary[token]) for token in prefix]
            backend.post_processor = tokenizers.processors.TemplateProcessing(
                [*prefix, "$A"], special_tokens=added
            )
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=backend, bos_token=bos_token, **more
        ).save_pretrained(tmp_path)
        network.eval().save_pretrained(tmp_path)
        return str(tmp_path)

    return save


def plain_log_prob(network, ids, given=1):
    import torch

    logs = network(input_ids=torch.tensor([ids])).logits[0].log_softmax(-1)
    return sum(logs[place - 1, ids[place]].item() for place in range(given, len(ids)))


def distances(model):
    return model.parse(Strings.from_lists([WORDS]))[0]["distances"]


def plain_distances(network, attention):
    """From what one module of a causal network attends to, on `WORDS` after the start token."""
    import torch

    caught = []
    attention.register_forward_hook(lambda _, __, output: caught.append(output[1]))
    network.set_attn_implementation("eager")
    network(input_ids=torch.tensor([[3, 5, 6, 5, 7, 6]]))
    heads = caught[0][0, :, 1:, 1:].detach().numpy()
    roots = np.sqrt(heads / heads.sum(-1, keepdims=True) / 2)
    return pytest.approx(np.linalg.norm(np.diff(roots, axis=1), axis=2).mean(0), rel=1e-3)


def test_a_hybrid_model_gives_the_attention_of_the_layer_that_is_named(transformers, saved):
    kinds = ["conv", "full_attention", "conv", "full_attention"]
    network = transformers.Lfm2ForCausalLM(transformers.Lfm2Config(layer_types=kinds, **TINY))
    folder, layers = saved(network), network.model.layers
    assert distances(Pretrained(folder, 4)) == plain_distances(network, layers[3].self_attn)
    # Layer 3 is two thirds of the way up, and has no attention.
    assert distances(Pretrained(folder)) == plain_distances(network, layers[1].self_attn)
    with pytest.raises(gi_eval.InputError, match=r"layers \[2, 4\] here, not 1"):
        Pretrained(folder, 1).traits()


def test_a_sliding_window_within_a_square_of_attention_is_read(transformers, saved):
    network = transformers.MistralForCausalLM(transformers.MistralConfig(sliding_window=3, **TINY))
    folder = saved(network)
    expected = plain_distances(network, network.model.layers[2].self_attn)
    assert distances(Pretrained(folder)) == expected


@pytest.mark.parametrize("kind", ["longformer", "mamba"])
def test_a_band_of_attention_or_none_is_refused(transformers, saved, kind):
    # This band is as wide as the sentence is long.
    config = transformers.AutoConfig.for_model(kind, attention_window=4, **TINY)
    folder = saved(transformers.AutoModel.from_config(config))
    with pytest.raises(gi_eval.InputError, match="give from=hidden"):
        distances(Pretrained(folder))
    assert len(distances(Pretrained(folder, from_="hidden"))) == 4


def test_mambas_layers_are_counted_as_those_of_other_models(transformers, saved):
    import torch

    network, caught = transformers.MambaModel(transformers.MambaConfig(**TINY)), []
    folder = saved(network)
    network.layers[1].register_forward_hook(lambda _, __, output: caught.append(output))
    network(input_ids=torch.tensor([[5, 6, 5, 7, 6]]))
    expected = caught[0][0].diff(dim=0).norm(dim=1).tolist()
    assert distances(Pretrained(folder, 2, "hidden")) == pytest.approx(expected, rel=1e-3)


def test_gemma_3_is_causal(transformers, saved):
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    vision |= {"num_attention_heads": 1, "image_size": 32}
    config = transformers.Gemma3Config(
        text_config=TINY | {"head_dim": 8}, vision_config=vision, mm_tokens_per_image=4
    )
    network = transformers.Gemma3ForConditionalGeneration(config)
    model = Pretrained(saved(network, ["<s>"], eos_token="<|endoftext|>"))
    assert model.traits().has_log_prob
    expected = plain_log_prob(network, [3, 5, 6, 0])
    assert model.log_prob(Strings.from_lists(["ab"])) == pytest.approx([expected], rel=1e-4)
    attention = network.model.language_model.layers[2].self_attn
    assert distances(model) == plain_distances(network, attention)


@pytest.mark.parametrize("is_decoder", [False, True])
def test_a_model_that_sees_the_words_ahead_is_not_causal(transformers, saved, is_decoder):
    config = transformers.RobertaConfig(is_decoder=is_decoder, **TINY)
    model = Pretrained(saved(transformers.RobertaForCausalLM(config)))
    assert model.traits().has_log_prob == is_decoder


@pytest.mark.parametrize(
    ("start", "prefix", "expected"),
    [
        ("<|im_start|>", None, [0]),
        (None, None, [0]),
        ("<s>", None, [3]),
        ("<s>", ["<unk>", "<s>"], [4, 3]),
    ],
)
def test_a_chat_model_reads_plain_text_outside_any_turn(
    transformers, saved, start, prefix, expected
):
    network = transformers.LlamaForCausalLM(transformers.LlamaConfig(**TINY))
    template = "{% for m in messages %}<|im_start|>{{ m.content }}<|im_end|>{% endfor %}"
    folder = saved(network, prefix, start, eos_token="<|im_end|>", chat_template=template)
    found = Pretrained(folder).log_prob(Strings.from_lists(["ab"]))
    assert found == pytest.approx([plain_log_prob(network, [*expected, 5, 6, 0], len(expected))])


@pytest.mark.parametrize("layout", ["blimp", "zorro"])
def test_minimal_pairs_are_read_raw_and_with_no_end(transformers, save, layout):
    pairs = [
        ("Most owls haven't slept.", "Most owls hasn't slept."),
        ('Eve cannot say "hoot", can she?', "Eve’s owl  say ``hoot'' (twice)."),
    ]
    lines = [json.dumps({"sentence_good": good, "sentence_bad": bad}) for good, bad in pairs]
    lines = lines if layout == "blimp" else [f"{bad}\n{good}" for good, bad in pairs]
    file, spec = save("pairs.txt", "\n".join(lines)), f"pretrained:model={CAUSAL}"
    table = gi_eval.language(file, (), spec, from_format=layout, per_sentence=True, jobs=1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(CAUSAL)
    network = transformers.AutoModelForCausalLM.from_pretrained(CAUSAL)
    texts = [f"<|endoftext|>{sentence}" for pair in pairs for sentence in pair]
    expected = [plain_log_prob(network, tokenizer.encode(text)) for text in texts]
    assert list(table.log_prob) == pytest.approx(expected, rel=1e-4)


def test_a_word_that_the_tokenizer_lacks_pays_for_its_spelling(transformers, saved):
    network = transformers.MistralForCausalLM(transformers.MistralConfig(**TINY))
    spec = f"pretrained:model={saved(network, unk_token='<unk>')}"

    def bits(word):
        options = {"metric": "compression", "train": [["a", "b"]], "jobs": 1}
        return 2 * gi_eval.score([["a", word]], spec, **options).bits_per_word[0]

    assert bits("b") == pytest.approx(-plain_log_prob(network, [3, 5, 6]) / math.log(2), rel=1e-4)
    # Each letter that the training text lacks costs 20 bits or more.
    assert bits("zzzz") > bits("z") + 60
