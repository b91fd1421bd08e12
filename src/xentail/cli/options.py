"""Options that all commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xentail.engines.registry import ENGINE_SPECS
from xentail.formats.json_records import encode_json_line
from xentail.labels import LabelSet
from xentail.resources.hardware import DEVICES, PRECISIONS

if TYPE_CHECKING:
    from xentail.config import JudgeConfig
    from xentail.judge import Judge
    from xentail.translation import TranslationService

type CommandFunction = Callable[..., Any]
type CommandDecorator = Callable[[CommandFunction], CommandFunction]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
labels_option = click.option(
    "--labels",
    type=click.Choice([label_set.value for label_set in LabelSet]),
    help="The label set.  [default: 3]",
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="The random seed.",
)

# Keyed by the argument of `Judge` that each one sets.
_JUDGE_OPTIONS = {
    "engine": click.option(
        "--engine",
        type=click.Choice(list(ENGINE_SPECS), case_sensitive=False),
        help="The entailment engine.  [default: fused]",
    ),
    "translator": click.option(
        "--translator",
        metavar="NAME",
        help="auto, none, opus, apertium, hub:MODEL, microsoft, google, deepl or chat.  "
        "[default: auto]",
    ),
    "labels": labels_option,
    "text_lang": click.option(
        "--text-lang", metavar="CODE", help="The text's language.  [default: detected]"
    ),
    "hypothesis_lang": click.option(
        "--hypothesis-lang", metavar="CODE", help="The hypothesis's language.  [default: detected]"
    ),
    "min_confidence": click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        help="Mark a verdict with a lower probability as unsure.",
    ),
    "model": click.option("--model", type=EXISTING_FILE, help="A model from `xentail train`."),
    "nli_model": click.option(
        "--nli-model",
        metavar="NAME",
        help="Another DeBERTa-v3 checkpoint for the direct engine: a Hub id or a directory.",
    ),
    "precision": click.option(
        "--precision", type=click.Choice(PRECISIONS), help="The models' precision.  [default: int8]"
    ),
    "threads": click.option(
        "--threads",
        type=click.IntRange(1),
        help="The number of cores to use.  [default: all]",
    ),
    "device": click.option(
        "--device", type=click.Choice(DEVICES), help="The inference device.  [default: cpu]"
    ),
    "cache": click.option(
        "--cache/--no-cache",
        default=None,
        help="Cache translations on disk between runs.  [default: remote translators only]",
    ),
}


def add_judge_options(*include: str, exclude: tuple[str, ...] = ()) -> CommandDecorator:
    """Return a decorator that adds the options of `Judge`, and passes them as `config`.

    Args:
        *include: The names of the options to add. The default is all of them.
        exclude: The names of options to omit.
    """
    names = [name for name in include or _JUDGE_OPTIONS if name not in exclude]

    def decorate_command(function: CommandFunction) -> CommandFunction:
        @functools.wraps(function)
        def call_with_config(**arguments: Any) -> Any:
            from xentail.config import JudgeConfig

            options = {name: arguments.pop(name) for name in names}
            return function(config=JudgeConfig.from_options(**options), **arguments)

        decorated: CommandFunction = call_with_config
        for name in reversed(names):
            decorated = _JUDGE_OPTIONS[name](decorated)
        return decorated

    return decorate_command


def create_judge(config: JudgeConfig) -> Judge:
    """Create the judge. Its import is deferred, so that `--help` starts quickly."""
    from xentail.judge import Judge

    return Judge.from_config(config)


def create_translation_service(config: JudgeConfig) -> TranslationService:
    """Create the translation service that `config` specifies, without a judge."""
    from xentail.translation import TranslationService
    from xentail.translation.backends.neural import require_runtime

    if config.device == "cuda":
        require_runtime(config.runtime)
    return TranslationService(config.translator, cache=config.cache, runtime_config=config.runtime)


def print_json(value: object) -> None:
    """Print `value` as indented JSON, in UTF-8 regardless of the locale."""
    click.echo(encode_json_line(value, indent=2), nl=False)
