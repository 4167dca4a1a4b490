"""The neural PCFG (Kim, Dyer and Rush, 2019), and an ensemble around it (Shayegh et al., 2024)."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np

from gi_eval.automata.linear import one_blas_thread
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.parses import Parses, Punctuation
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, Rules, State
from gi_eval.inducers.chunker import Marks
from gi_eval.inducers.dense.ascent import AscentOptions, Guides, Trainer
from gi_eval.inducers.dense.grammar import DenseGrammar, Vocabulary, Weights
from gi_eval.inducers.dense.inference import Bias, Pieces, Posterior, log_probs, require_words
from gi_eval.inducers.shared.charts import best_trees
from gi_eval.inducers.shared.stretches import Stretches
from gi_eval.runtime.feedback import progress_bar
from gi_eval.runtime.seeds import derive
from gi_eval.runtime.threads import thread_map

# Taken from the logarithm of a tree's weight for each span that cuts a stretch.
_CUT = 30.0
_MARK_CLASS = "MARK"


class _GrammarsOfStretches(BuiltIn):
    """One or more PCFGs of the stretches between punctuation marks, and a model of the marks."""

    punctuation = "shown"
    whole_text = uses_seed = True

    def state(self) -> State:
        parts = map(np.stack, zip(*(each.weights for each in self._grammars), strict=True))
        return self._vocabulary.state() | Weights(*parts)._asdict() | {"marks": asdict(self._marks)}

    def restore(self, state: State) -> None:
        parts = zip(*(state[name] for name in Weights._fields), strict=True)
        self._grammars = [DenseGrammar(Weights(*each)) for each in parts]
        self._vocabulary, self._marks = Vocabulary.restored(state), Marks(**state["marks"])

    def parse(self, sentences: Strings) -> Parses:
        """The trees whose spans have the most votes, moved back among the marks."""
        stretches = Stretches.of(sentences)
        posterior = self._posterior(stretches)
        votes = self._votes(posterior, sentences, stretches)
        trees = posterior.labelled(best_trees(posterior.chart, votes, self.seed))
        names = [*posterior.class_names, _MARK_CLASS]
        classes = np.full(len(sentences.ids), len(names) - 1)
        classes[stretches.is_word] = posterior.classes
        return Parses(
            Punctuation(stretches.is_word, sentences.offsets).put_back(trees),
            classes=Strings.from_ids(classes, sentences.offsets, names),
            fallbacks=posterior.fallbacks,
        )

    def log_prob(self, sentences: Strings) -> Floats:
        """ln P of each sentence, with its marks, under an equal mixture of the grammars."""
        stretches = Stretches.of(sentences)
        text = Pieces.of(self._vocabulary.ids(stretches.words), stretches.words.offsets)
        owners = arrays.owners(stretches.offsets)
        with one_blas_thread():
            each = [np.bincount(owners, log_probs(g, text), len(sentences)) for g in self._grammars]
        words: Floats = np.logaddexp.reduce(each) - np.log(len(each))
        return words + self._marks.log_prob(sentences, stretches)

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        words = self._vocabulary.merged_words(Stretches.of(sentences).words)
        return words | self._marks.merged(sentences)

    def likeliest_rules(self, count: int) -> Rules:
        return self._grammars[0].likeliest_rules(self._vocabulary, count)

    def _train(
        self,
        options: AscentOptions,
        guides: Guides,
        sentences: Strings,
        dev: Strings | None,
        count: int,
    ) -> dict[str, float]:
        """Fit `guides` and `count` grammars, each from its own seed. Diagnostics are averaged."""
        stretches = Stretches.of(sentences)
        require_words(stretches.words)
        found = guides.fit(sentences)
        seeds = [derive(self.seed, "grammar", number) for number in range(count)]
        with one_blas_thread(), progress_bar("epochs", count * options.epochs) as advance:
            trainer = Trainer(options, sentences, dev, guides)
            trained = thread_map(partial(trainer.train, advance=advance), seeds, "grammars")
        for name in trained[0].diagnostics:
            found[name] = sum(each.diagnostics[name] for each in trained) / count
        self._grammars = [DenseGrammar(each.weights) for each in trained]
        self._vocabulary, self._marks = trainer.vocabulary, Marks.fit(sentences, stretches)
        return found

    def _posterior(self, stretches: Stretches) -> Posterior:
        """The grammars' mean posterior over whole sentences. Labels and classes are the first's."""
        words = stretches.words
        text = Pieces.of(self._vocabulary.ids(words), words.offsets[stretches.offsets])
        bias = _against_cuts(words.offsets)
        with one_blas_thread():
            mean = Posterior.of(self._grammars[0], text, bias)
            for grammar in self._grammars[1:]:
                mean.spans[:] += Posterior.of(grammar, text, bias).spans
        mean.spans[:] /= len(self._grammars)
        return mean

    def _votes(self, posterior: Posterior, sentences: Strings, stretches: Stretches) -> Floats:
        """The score of each cell of the posterior's chart."""
        return posterior.spans


def _against_cuts(offsets: Ints) -> Bias:
    """The bias against spans that cut a stretch.

    A span must lie within one stretch, or else be made of whole ones.
    """
    stretch = arrays.owners(offsets)
    is_bound = np.zeros(len(stretch) + 1, bool)
    is_bound[offsets] = True

    def bias(places: Ints) -> Floats:
        begin, widths = places.T, np.arange(places.shape[1] + 1)[:, None, None]
        end = np.minimum(begin + widths, len(stretch))
        allowed = (stretch[begin] == stretch[end - 1]) | (is_bound[begin] & is_bound[end])
        return np.where(allowed, 0.0, -_CUT)

    return bias


@dataclass
class NeuralPcfg(AscentOptions, _GrammarsOfStretches):
    """A PCFG whose probabilities come from small networks, learnt from plain text."""

    weight = 1_000

    def unknown_words(self) -> str:
        return f"classes of endings, below {self.min_count} uses"

    def fit(self, sentences: Strings, seed: int, dev: Strings | None = None) -> dict[str, float]:
        self.seed = seed
        return self._train(self, Guides(self.direction), sentences, dev, 1)


@dataclass
class Ensemble(_GrammarsOfStretches):
    """The tree with the most votes from several neural PCFGs, chunker and punct."""

    grammars: Annotated[int, "neural PCFGs, each from its own seed; together they have 1 vote"] = 4
    chunker: Annotated[float, "the vote of chunker"] = 0.25
    punct: Annotated[float, "the vote of punct"] = 0.25
    direction: Annotated[Literal["right", "left", "auto"], "that of punct"] = "auto"
    nonterminals: Annotated[int, "phrase labels of each grammar"] = 12
    epochs: Annotated[int, "most passes of each grammar over the text"] = 4

    weight = 10_000

    def __post_init__(self) -> None:
        require_count("grammars", self.grammars, 1, 100)
        if not all(0 <= vote <= 100 for vote in (self.chunker, self.punct)):
            raise InputError("the votes of chunker and punct must lie between 0 and 100")
        self._options = NeuralPcfg(nonterminals=self.nonterminals, epochs=self.epochs)
        self._guides = Guides(self.direction)

    def unknown_words(self) -> str:
        return self._options.unknown_words()

    def fit(self, sentences: Strings, seed: int, dev: Strings | None = None) -> dict[str, float]:
        self.seed = seed
        return self._train(self._options, self._guides, sentences, dev, self.grammars)

    def state(self) -> State:
        return super().state() | self._guides.state()

    def restore(self, state: State) -> None:
        super().restore(state)
        self._guides.restore(state)

    def _votes(self, posterior: Posterior, sentences: Strings, stretches: Stretches) -> Floats:
        chunks, branches = self._guides.spans(sentences, stretches)
        votes = posterior.spans.astype(float)
        votes[posterior.chart.cells_of(chunks)] += self.chunker
        votes[posterior.chart.cells_of(branches)] += self.punct
        return votes
