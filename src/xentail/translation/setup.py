"""Installation and listing of local translators."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from xentail.errors import SetupError
from xentail.resources.hardware import RuntimeConfig
from xentail.text.languages import get_language_name, guess_language, normalize_language
from xentail.translation.backends.opus import install_release, load_catalog
from xentail.translation.backends.registry import BACKEND_SPECS, create_backends
from xentail.translation.protocol import BackendOptions

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TranslationRoute:
    """A language pair, and the name of the translator that `auto` selects for it."""

    source: str
    target: str
    translator: str


def list_translation_routes() -> list[TranslationRoute]:
    """Return the installed language pairs, with those into English first."""
    translator_names = {
        pair: backend.name
        for backend in reversed(create_backends("auto", RuntimeConfig()))
        for pair in backend.list_language_pairs()
    }
    routes = [TranslationRoute(*pair, name) for pair, name in translator_names.items()]
    return sorted(routes, key=lambda route: (route.source == "en", route.source, route.target))


def install_translators(languages: Sequence[str]) -> None:
    """Install OPUS-MT models, continuing after a failure.

    Args:
        languages: Languages such as "es" (into English), or pairs such as "en-es".

    Raises:
        SetupError: If a model cannot be installed and Apertium does not support its pair.
    """
    pairs = dict.fromkeys(map(_parse_language_pair, languages))
    guess_language("a")  # an ambiguous text makes the fallback detector unpack its model
    apertium = BACKEND_SPECS["apertium"].create_backend(BackendOptions(is_automatic=True))
    error_messages = []
    for pair in pairs:
        try:
            _install_language_pair(*pair)
        except SetupError as error:
            if apertium.supports(*pair):
                logger.warning(
                    "%s. Apertium is installed, and translates %s.", error, "-".join(pair)
                )
            else:
                error_messages.append(f"{error}. {apertium.get_install_hint(*pair)}".strip())
    if error_messages:
        raise SetupError(" ".join(error_messages))


def _parse_language_pair(name: str) -> tuple[str, str]:
    if match := re.fullmatch("(?i:en)[-:](?!US|GB)(.+)", name):
        return "en", normalize_language(match[1])
    return normalize_language(name), "en"


def _install_language_pair(source: str, target: str) -> None:
    if source == target:
        return
    if (source, target) not in load_catalog():
        raise SetupError(
            f"The OPUS-MT catalog has no {get_language_name(source)} into "
            f"{get_language_name(target)}. Set translator to hub:MODEL or a remote service"
        )
    install_release(load_catalog()[source, target])
