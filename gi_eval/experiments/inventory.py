"""What gi-eval offers, read from its registries."""

from collections.abc import Iterator

from gi_eval.data.protocol import PROTOCOLS
from gi_eval.data.table import Table
from gi_eval.formats.registry import FORMATS
from gi_eval.inducers.registry import BUILT_IN, SAVED, plugins
from gi_eval.inducers.spec import SHARED, spell
from gi_eval.inducers.summaries import Summary
from gi_eval.loading import catalogue
from gi_eval.metrics.registry import METRICS
from gi_eval.rademacher.registry import KINDS
from gi_eval.version import __version__

_SUPERVISION = {"optional": " Takes gold trees if given any.", "required": " Needs gold trees."}

Line = tuple[str, str, str]


def inventory_table() -> Table:
    lines = [*_corpora(), *_inducers()]
    lines += [("metric", name, _summary(METRICS[name])) for name in METRICS]
    lines += [("kind", name, _summary(KINDS[name])) for name in KINDS]
    lines += [("protocol", name, protocol.summary) for name, protocol in PROTOCOLS.items()]
    lines += [
        ("format", name, _summary(FORMATS[name]) + "; also written" * FORMATS[name].is_written())
        for name in FORMATS
    ]
    rows = [dict(zip(("kind", "name", "summary"), line, strict=True)) for line in lines]
    return Table("list", rows, f"gi-eval:{__version__}")


def _corpora() -> Iterator[Line]:
    for name, entry in catalogue.entries().items():
        parts = f"[:{'|'.join(entry.parts)}]" if len(entry.parts) > 1 else ""
        yield "corpus", name + parts, ". ".join(filter(None, (entry.summary, entry.credit)))
    yield "corpus", "nltk:NAME", "Any treebank of NLTK's collection, in a format listed here"


def _inducers() -> Iterator[Line]:
    for name in BUILT_IN:
        summary = Summary.of(name)
        traits, text = summary.attributes, summary.text
        if traits.get("learns", True):
            marks = " and punctuation" * (traits.get("punctuation") == "shown")
            text += f" Reads {traits.get('tokens', 'words')}{marks}."
        yield "inducer", name, text + _SUPERVISION.get(traits.get("supervision", ""), "")
        for key, (default, explained, choices) in summary.options.items():
            yield "option", f"{name}:{key}={spell(default)}", explained + _listed(choices)
    yield "inducer", SAVED, "A model that `gi-eval train` has saved."
    yield "option", f"{SAVED}:path=", "its folder"
    for option in SHARED.values():
        yield "option", f"*:{option.name}=", option.help + _listed(option.choices)
    for name, path in plugins().items():
        yield "inducer", name, f"Installed: {path}"


def _listed(choices: tuple[str, ...]) -> str:
    return f" ({'|'.join(choices)})" if choices else ""


def _summary(described: type) -> str:
    return (described.__doc__ or "").split("\n")[0]
