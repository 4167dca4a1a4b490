"""The experiment file: checking its keys against their options, and writing it."""

import operator
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any, cast

import msgspec
import tomli_w

from gi_eval.errors import InputError, errors_in, unknown
from gi_eval.inducers.spec import Spec, spell
from gi_eval.loading.sources import Sources
from gi_eval.options.automata import Classes, LanguageKeys
from gi_eval.options.declaration import Option, as_list, declared, narrowed, with_defaults
from gi_eval.options.study import CorpusKeys, Study
from gi_eval.report.upgrading import upgraded_settings
from gi_eval.runtime import limits

FORMAT = 2
# In a file, these hold lists and are written under their plural names.
_PLURALS = {"protocol": "protocols", "kind": "kinds", "metric": "metrics"}
_Value = str | int | float | bool
_INDUCERS = list[str | dict[str, _Value | list[_Value]]]


@dataclass(frozen=True)
class StudyFile:
    options: Study
    # Each corpus, with the keys that apply to it alone.
    corpora: list[tuple[str, dict[str, Any]]]
    # None where none were named, which asks for the default suite.
    inducers: list[Any] | None
    languages: list[LanguageKeys] = field(default_factory=list)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "StudyFile":
        keys = dict(settings)
        if not keys.get("corpora") and not keys.get("languages"):
            raise InputError("missing the key `corpora`, which needs one corpus or more")
        listed = _converted("corpora", keys.pop("corpora", []), list[str | dict[str, Any]])
        inducers = _converted("inducers", keys.pop("inducers", None), _INDUCERS | None)
        if inducers and not listed:
            raise InputError("inducers: there are no `corpora`; each of `languages` names its own")
        tables = _converted("languages", keys.pop("languages", []), list[dict[str, Any]])
        languages = [_language(f"languages[{index}]", each) for index, each in enumerate(tables)]
        bounds = keys.pop("bounds", True)
        options = _checked(Study, keys, "", also=("corpora", "inducers", "languages"))
        if options.get("labels"):
            options.setdefault("by", "label")
        options["bounds"] = (
            bounds if isinstance(bounds, bool) else _checked(Classes, bounds, "bounds")
        )
        corpora = [_corpus(f"corpora[{index}]", entry) for index, entry in enumerate(listed)]
        return cls(with_defaults(Study, options), corpora, inducers, languages)

    @property
    def classes(self) -> Classes | None:
        bounds = self.options["bounds"]
        return (
            with_defaults(Classes, {} if bounds is True else bounds)
            if bounds is not False
            else None
        )

    def specs(self) -> list[str]:
        """The inducers, with each grid of options spelt out."""
        specs = []
        for index, inducer in enumerate(self.inducers or ()):
            if isinstance(inducer, str):
                specs.append(inducer)
                continue
            grid = {key: v if isinstance(v, list) else [v] for key, v in inducer.items()}
            if empty := [key for key in ("name", *grid) if not grid.get(key)]:
                raise InputError(f"inducers[{index}].{empty[0]} needs a value")
            for values in product(*grid.values()):
                options = dict(zip(grid, map(spell, values), strict=True))
                specs.append(str(Spec(options.pop("name"), options)))
                if len(specs) > limits.FITS:
                    raise InputError(f"inducers[{index}]: past the limit of {limits.FITS:,}")
        return specs

    def to_toml(self) -> str:
        """The file, with its defaults written out so that it means the same to a later release."""
        keys: dict[str, Any] = {"format": FORMAT}
        keys["corpora"] = [{"source": s, **own} if own else s for s, own in self.corpora]
        keys |= {} if self.inducers is None else {"inducers": self.inducers}
        keys |= narrowed(CorpusKeys, self.options) | _complete(Study, self.options)
        if "metric" not in self.options:
            # The usual metric depends on the corpus and the systems.
            del keys["metric"]
        keys["bounds"] = False if self.classes is None else _complete(Classes, self.classes)
        keys |= {"languages": self.languages} if self.languages else {}
        return tomli_w.dumps({_PLURALS.get(key, key): value for key, value in keys.items()})


def read_settings(path: Path) -> dict[str, Any]:
    """The keys of an experiment file of any release, under the names of today's options."""
    try:
        keys = tomllib.loads(Sources().read(path)[0].text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    if keys.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise InputError(
            f"{path}: format: this gi-eval reads up to {FORMAT}, not {keys['format']!r}; upgrade it"
        )
    singular = {plural: name for name, plural in _PLURALS.items()}
    return upgraded_settings({singular.get(key, key): value for key, value in keys.items()}, path)


def _corpus(place: str, entry: str | dict[str, Any]) -> tuple[str, dict[str, Any]]:
    own = {"source": entry} if isinstance(entry, str) else dict(entry)
    source = own.pop("source", None)
    checked = _checked(CorpusKeys, own, place, also=("source",))
    if source is None:
        raise InputError(f"{place}: missing the key `source`")
    return _converted(f"{place}.source", source, str), checked


def _language(place: str, table: dict[str, Any]) -> LanguageKeys:
    checked = _checked(LanguageKeys, table, place)
    if "test" not in checked:
        raise InputError(f"{place}: missing the key `test`")
    return cast(LanguageKeys, checked)


def _checked(group: Any, table: Any, place: str, also: tuple[str, ...] = ()) -> dict[str, Any]:
    options, values = declared(group), {}
    for key, value in _converted(place, table, dict[str, Any]).items():
        if key not in options:
            mistake = unknown("key", key, [*(_PLURALS.get(name, name) for name in options), *also])
            raise InputError(f"{place}: {mistake}") if place else mistake
        option, where = options[key], f"{place}.{key}".strip(".")
        if isinstance(value, dict) and key == "predictions":
            values[key] = [_converted(where, value, dict[str, str | list[str]])]
        elif value is not None:
            values[key] = _converted(where, as_list(value) if option.many else value, _type(option))
        with errors_in(where):
            with_defaults(group, {key: value})
    return values


def _type(option: Option) -> Any:
    one = reduce(operator.or_, option.atoms)
    if option.name == "predictions":
        one = str | dict[str, str | list[str]]
    several = list[one]  # type: ignore[valid-type]
    return several if option.many else one | several if option.takes_list else one


def _converted(where: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        cause, _, inner = str(error).partition(" - at `$")
        raise InputError(f"{where}{inner.removesuffix('`')}: {cause}") from None


def _complete(group: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    names = [name for name in declared(group) if name not in declared(CorpusKeys)]
    return {name: options[name] for name in names if options[name] is not None}
