"""The built-in inducers. A new one costs a file and a line here."""

from typing import TYPE_CHECKING

from gi_eval.runtime.registry import Registry

if TYPE_CHECKING:
    from gi_eval.inducers.base import BuiltIn

BUILT_IN: "Registry[BuiltIn]" = Registry(
    "inducer",
    "gi_eval.inducers",
    {
        "left": ".baselines:Left",
        "right": ".baselines:Right",
        "balanced": ".baselines:Balanced",
        "head-next": ".baselines:HeadNext",
        "head-previous": ".baselines:HeadPrevious",
        "head-random": ".baselines:HeadRandom",
        "random": ".baselines:Random",
        "punct": ".punct:Punct",
        "oracle": ".baselines:Oracle",
        "abl": ".abl.model:Abl",
        "ccm": ".ccm:Ccm",
        "chunker": ".chunker:Chunker",
        "dmv": ".dmv:Dmv",
        "emile": ".emile:Emile",
        "inside-outside": ".dense.inside_outside:InsideOutside",
        "neural-pcfg": ".dense.neural:NeuralPcfg",
        "ensemble": ".dense.neural:Ensemble",
        "pretrained": ".pretrained:Pretrained",
        "pcfg": ".pcfg.model:Pcfg",
        "lookup": ".lookup:Lookup",
        "wfa": ".wfa:Wfa",
        "spectral": ".strings:Spectral",
        "ngram": ".strings:Ngram",
        "rpni": ".merging:Rpni",
        "edsm": ".merging:Edsm",
        "alergia": ".merging:Alergia",
        "command": ".outside.command:Command",
    },
)
# The optional extra that an inducer needs. Its module imports that library only when it is used.
EXTRA_OF = {"rpni": "aalpy", "edsm": "aalpy", "alergia": "aalpy", "pretrained": "pretrained"}
# The name of any inducer that `gi-eval train` has saved.
SAVED = "model"


def plugins() -> dict[str, str]:
    """The path of each class that an installed package offers, by its name."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group="gi_eval.inducers")}
