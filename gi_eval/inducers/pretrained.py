"""Trees from a pretrained language model, after Kim, Choi, Edmiston and Lee (2020)."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.outside.dependencies import Dependencies
from gi_eval.runtime.feedback import progress_bar

_BATCH_SUBWORDS = 1024
_NO_WORD = -1
_PENN = {"``": '"', "''": '"', "`": "'", "\\/": "/", "\\*": "*"} | dict(
    zip(("-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-"), "()[]{}", strict=True)
)
_ESCAPE = re.compile("|".join(map(re.escape, _PENN)), re.IGNORECASE | re.ASCII)
# What parts documents in pretraining, in the vocabularies of chat models.
_SEPARATORS = ("<|endoftext|>", "<|end_of_text|>", "<eos>", "</s>")
_ATTENDING = ("full_attention", "sliding_attention", "chunked_attention", "attention")


@dataclass
class Pretrained(BuiltIn):
    """Distances between neighbouring words in a pretrained Hugging Face model."""

    model: Annotated[str, "an encoder or a causal model: its name, or a folder"] = (
        "google-bert/bert-base-multilingual-cased"
    )
    layer: Annotated[int | None, "counted from 1; none is two thirds of the way up"] = None
    from_: Annotated[
        Literal["attention", "hidden"],
        "the mean Hellinger distance of the heads, or the Euclidean distance of hidden states",
    ] = "attention"

    learns = False
    pretrained = True
    # It reads text as it met it in pretraining.
    case = "kept"
    punctuation = "shown"

    weight = 1_000

    def __post_init__(self) -> None:
        folder = Path(self.model).expanduser()
        self._folder = folder if self.model and folder.is_dir() else None
        # The last sentences with their distances, so that another bias costs no second pass.
        self._last: tuple[str, list[Any]] = ("", [])
        # A model that release 0.3.0 saved keeps its reading of escapes, chat tokens and layers.
        self._is_legacy = False

    def state(self) -> State:
        return {"is_legacy": self._is_legacy}

    def restore(self, state: State) -> None:
        self._is_legacy = state.get("is_legacy", True)

    def traits(self) -> Traits:
        self._chosen_layer()
        return replace(super().traits(), has_log_prob=self._is_causal, whole_text=self._is_causal)

    def dependencies(self) -> Dependencies:
        """The files of a folder, or the revision that a name stands for today."""
        from huggingface_hub import hf_hub_download

        if self._folder:
            return Dependencies.of((), (), [str(self._folder)])
        with self._loading():
            return Dependencies(loaded=Path(hf_hub_download(self.model, "config.json")).parent.name)

    def parse(self, sentences: Strings) -> list[Any]:
        """A sentence past the model's window, or with a word that it cannot read, gets None."""
        if self._last[0] == sentences.digest:
            return self._last[1]
        ids, owners = self._subwords(self._unescaped(sentences))
        usable = {
            row: ids[row]
            for row, words in enumerate(sentences.lengths)
            if len(ids[row]) <= self._window and len(set(owners[row]) - {_NO_WORD}) == words > 0
        }
        parses: list[Any] = [None] * len(sentences)
        network = self._network.base_model
        network = network.get_encoder() if self._config.is_encoder_decoder else network
        is_hidden = self.from_ == "hidden"
        asked = {"output_hidden_states": is_hidden, "output_attentions": not is_hidden}
        measure = hidden_distances if is_hidden else attention_distances
        # A band of attention has an odd width, so on four subwords it cannot pass for a square.
        for _, output in self._batches(network, {0: [0] * 4}, **asked):
            self._states(output, 4)
        for rows, output in self._batches(network, usable, **asked):
            states = self._states(output, len(usable[rows[0]]))
            for row, own in zip(rows, states.float().cpu().numpy(), strict=True):
                parses[row] = {"distances": measure(own, owners[row])}
        self._last = sentences.digest, parses
        return parses

    def log_prob(self, sentences: Strings, raw: Strings | None = None) -> Floats:
        """Of each sentence as a whole text: after the start token, and with the end token.

        Minimal pairs come with their `raw` text. By convention that is read, with no end token.
        """
        last = self._outside_chat(self._tokenizer.eos_token_id)
        end = [] if raw or last is None else [last]
        subwords, _ = self._subwords(raw or self._unescaped(sentences))
        ids = {row: own + end for row, own in enumerate(subwords)}
        for row, own in ids.items():
            if len(own) > self._window:
                raise InputError(
                    f"{' '.join(sentences[row])[:80]!r} has {len(own):,} subwords, past the "
                    f"model's window of {self._window:,}; --max-length leaves it out"
                )
        values = np.zeros(len(ids))
        for rows, output in self._batches(self._network, ids):
            for row, logits in zip(rows, output.logits, strict=True):
                following = ids[row][len(self._start) :]
                logs = logits[len(self._start) - 1 : len(ids[row]) - 1].float().log_softmax(-1)
                values[row] = logs[range(len(following)), following].sum().item()
        return values

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        """The words for which its tokenizer needs the unknown token."""
        alone = Strings.from_lists([word] for word in sentences.vocabulary)
        subwords, _ = self._subwords(self._unescaped(alone))
        unknown, start = self._tokenizer.unk_token_id, len(self._start)
        pairs = zip(sentences.vocabulary, subwords, strict=True)
        return {word: "" for word, ids in pairs if unknown in ids[start:]}

    def _unescaped(self, sentences: Strings) -> Strings:
        """The Penn Treebank's quotation marks, slashes and brackets, as a text has them."""
        plain = sentences.map(partial(_ESCAPE.sub, lambda found: _PENN[found[0].lower()]))
        return sentences if self._is_legacy else plain

    def _subwords(self, sentences: Strings) -> tuple[list[list[int]], list[Ints]]:
        """For each sentence, the model's input, and the word that each item of it is part of."""
        encoded = self._tokenizer(
            [" ".join(words) for words in sentences],
            add_special_tokens=not self._is_causal,
            return_offsets_mapping=True,
            return_special_tokens_mask=True,
            verbose=False,
        )
        start = self._start if self._is_causal else []
        owners: list[Ints] = []
        for row, words in enumerate(sentences):
            ends = np.cumsum([len(word) + 1 for word in words]) - 1
            owner = np.searchsorted(ends, [end for _, end in encoded["offset_mapping"][row]])
            owner = np.where(encoded["special_tokens_mask"][row], _NO_WORD, owner)
            owners.append(np.pad(owner, (len(start), 0), constant_values=_NO_WORD))
        return [start + ids for ids in encoded["input_ids"]], owners

    def _batches(
        self, network: Any, ids: dict[int, list[int]], **asked: bool
    ) -> Iterator[tuple[list[int], Any]]:
        """The network's output for sentences of about the same length, the longest first."""
        import torch

        waiting = sorted(ids, key=lambda row: -len(ids[row]))
        with progress_bar(self.model, len(waiting)) as advance:
            while waiting:
                width = len(ids[waiting[0]])
                count = max(_BATCH_SUBWORDS // width, 1)
                rows, waiting = waiting[:count], waiting[count:]
                padded = np.full((len(rows), width), self._tokenizer.pad_token_id or 0)
                mask = np.arange(width) < np.array([[len(ids[row])] for row in rows])
                padded[mask] = np.concatenate([ids[row] for row in rows])
                given, seen = (
                    torch.tensor(each, dtype=torch.long, device=self._network.device)
                    for each in (padded, mask)
                )
                with torch.inference_mode():
                    output = network(input_ids=given, attention_mask=seen, **asked)
                yield rows, output
                advance(len(rows))

    def _states(self, output: Any, subwords: int) -> Any:
        """The chosen layer's hidden states or attention, if the output has the usual layout."""
        is_hidden, layers = self.from_ == "hidden", self._layers
        given = getattr(output, "hidden_states" if is_hidden else "attentions", None)
        found = [each for each in given or () if each is not None]
        shapes = {tuple(each.shape[1:-1] if is_hidden else each.shape[2:]) for each in found}
        if len(found) != len(layers) or shapes != {(subwords,) if is_hidden else (subwords,) * 2}:
            lacks = "a state for each subword" if is_hidden else "attention between all subwords"
            cure = "use another" if is_hidden else "give from=hidden"
            raise InputError(f"this model does not give {lacks}, layer by layer; {cure}")
        return found[layers.index(self._chosen_layer())]

    def _chosen_layer(self) -> int:
        layers, usual = self._layers, round(2 * self._depth / 3)
        if self.layer is None:
            return min(layers, key=lambda layer: abs(layer - usual), default=usual)
        if layers and self.layer not in layers:
            raise InputError(f"from={self.from_} has the layers {layers} here, not {self.layer}")
        return self.layer

    @property
    def _depth(self) -> int:
        if not (depth := getattr(self._config.get_text_config(), "num_hidden_layers", 0)):
            raise InputError("this is not a language model with layers")
        return int(depth)

    @property
    def _layers(self) -> list[int]:
        """The layers that have what `from` asks for. Layer 0 is the embeddings."""
        if self.from_ == "hidden":
            # Mamba leaves the embeddings out, and ends with its last state once more, normalised.
            first = int("mamba" in self._config.model_type and not self._is_legacy)
            return list(range(first, first + self._depth + 1))
        kinds = getattr(self._config.get_text_config(), "layer_types", None)
        kinds = kinds or ["attention"] * self._depth
        return [layer for layer, kind in enumerate(kinds, 1) if kind in _ATTENDING]

    @cached_property
    def _is_causal(self) -> bool:
        from transformers.models.auto import modeling_auto as auto

        config, causal = self._config, auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        with_head = {*causal.values(), *auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES.values()}
        # The mapping also lists XLNet and the likes of BERT, which see the words ahead.
        can_mask = config.model_type in {*auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES, "xlnet"}
        sees_ahead = can_mask and not getattr(config, "is_decoder", False)
        has_head = not with_head.isdisjoint(config.architectures or ())
        return config.model_type in causal and has_head and not sees_ahead

    @cached_property
    def _start(self) -> list[int]:
        """What precedes plain text: what the tokenizer puts there, or else one special token."""
        tokenizer = self._tokenizer
        probe = tokenizer("a", return_special_tokens_mask=True)
        if count := probe["special_tokens_mask"].index(0):
            return list(probe["input_ids"][:count])
        for token in map(self._outside_chat, (tokenizer.bos_token_id, tokenizer.eos_token_id)):
            if token is not None:
                return [token]
        raise InputError("its tokenizer has no token for the start or the end of a text")

    def _outside_chat(self, token: int | None) -> int | None:
        """A chat model's start or end token may mark a turn. Plain text has a separator there."""
        tokenizer = self._tokenizer
        template = "" if self._is_legacy else str(tokenizer.chat_template or "")
        if token is None or tokenizer.convert_ids_to_tokens(token) not in template:
            return token
        added = tokenizer.get_added_vocab()
        return next((added[name] for name in _SEPARATORS if name in added), token)

    @cached_property
    def _window(self) -> int:
        positions = getattr(self._config.get_text_config(), "max_position_embeddings", -1)
        return int(min(n for n in (positions, self._tokenizer.model_max_length) if n > 0))

    @cached_property
    def _config(self) -> Any:
        return self._load("AutoConfig")

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self._load("AutoTokenizer")
        # Without its files, transformers makes one that knows only the special tokens.
        if len(tokenizer) <= len(tokenizer.all_special_ids) or not tokenizer.is_fast:
            raise InputError("it has no tokenizer.json; save the tokenizer beside the model")
        return tokenizer

    @cached_property
    def _network(self) -> Any:
        import torch

        device = torch.accelerator.current_accelerator(check_available=True)
        network, report = self._load(
            "AutoModelForCausalLM" if self._is_causal else "AutoModel",
            dtype="auto" if device else torch.float32,
            attn_implementation="eager" if self.from_ == "attention" else None,
            output_loading_info=True,
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise InputError(f"the model's files lack weights, such as {missing[0]}")
        return network.to(device or "cpu")

    def _load(self, auto_class: str, **options: Any) -> Any:
        import transformers

        with self._loading():
            loader = getattr(transformers, auto_class)
            source = str(self._folder or self.model)
            return loader.from_pretrained(source, trust_remote_code=False, **options)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        from transformers import logging

        # It would list each weight of the model's own task, which is not needed here.
        verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield
        except Exception as error:
            # Each library under transformers has errors of its own.
            cause = str(error).strip().split("\n")[0]
            raise InputError(
                f"cannot load the model {self.model} ({cause}); give its name on huggingface.co, "
                "or a folder that save_pretrained wrote"
            ) from error
        finally:
            logging.set_verbosity(verbosity)
            if has_bars:
                logging.enable_progress_bar()


def hidden_distances(states: Floats, owners: Ints) -> Floats:
    """The Euclidean distances of neighbouring words, each the mean of its subwords' states.

    `states` is (padded subwords, width), and `owners` (subwords,) has the word of each subword.
    """
    parts = _parts_of_words(owners)
    words = parts @ states[: len(owners)] / parts.sum(axis=1, keepdims=True)
    distances: Floats = np.linalg.norm(np.diff(words, axis=0), axis=1)
    return distances


def attention_distances(heads: Floats, owners: Ints) -> Floats:
    """The Hellinger distance between what neighbouring words attend to, as a mean over heads.

    `heads` is (heads, padded subwords, padded subwords). A word attends as the mean of its
    subwords, and is attended to as their sum. Attention to the special tokens is left out.
    """
    parts = _parts_of_words(owners)
    attention = parts @ heads[:, : len(owners), : len(owners)] @ parts.T
    roots = np.sqrt(attention / attention.sum(axis=2, keepdims=True).clip(1e-30))
    distances: Floats = np.linalg.norm(np.diff(roots, axis=1), axis=2).mean(axis=0) / np.sqrt(2)
    return distances


def _parts_of_words(owners: Ints) -> Floats:
    """A row for each word, with 1 at its subwords."""
    parts: Floats = (np.arange(owners.max() + 1)[:, None] == owners).astype(float)
    return parts
