"""Machine translation with Apertium that projects error spans onto the translation."""

import hashlib
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from xentail.errors import SetupError
from xentail.training.adapter.examples import AnnotatedText, Span

# The Apertium modes from English into each language.
ROUTES = {
    "es": ("eng-spa",),
    "fr": ("eng-spa", "es-fr"),
    "pt": ("eng-spa", "es-pt_BR"),
    "it": ("eng-spa", "spa-ita"),
    "eo": ("en-eo",),
}
_PACKAGES = "apertium-eng-spa apertium-fr-es apertium-es-pt apertium-spa-ita apertium-eo-en cg3"
_RESERVED = re.compile(r"[][\\/@<>^${}]")
_UNSUPPORTED = re.compile(r"[\x00-\x1f\x7f-\x9f~]")
_STREAM_TOKEN = re.compile(r"\[\[([^\]]*)\]\]|\\(.)|\.?\[\]|[][]|([^][\\.]+|\.)", re.DOTALL)


def encode_stream(source: AnnotatedText) -> str:
    """Return `source` in Apertium's stream format, with each span's label as word-bound blanks."""
    parts = []
    for word in re.finditer(r"\S+", _UNSUPPORTED.sub(" ", source.text)):
        escaped = _RESERVED.sub(r"\\\g<0>", word[0])
        labels = [
            label for start, end, label in source.spans if start < word.end() and word.start() < end
        ]
        parts.append(f"[[{labels[0]}]]{escaped}[[/]]" if labels else escaped)
    return " ".join(parts)


def decode_stream(stream: str) -> AnnotatedText:
    """Invert `encode_stream`. Spans with one label and at most a short word between them merge."""
    text = ""
    spans: list[Span] = []
    label = 0
    for token in _STREAM_TOKEN.finditer(stream):
        if token[1] is not None:
            label = int(token[1][0]) if token[1][:1].isdigit() else 0
        elif part := token[2] or token[3]:
            start = len(text)
            text += part
            if label and spans and spans[-1][2] == label and start - spans[-1][1] <= 5:
                spans[-1] = (spans[-1][0], len(text), label)
            elif label:
                spans.append((start, len(text), label))
    return AnnotatedText(text, tuple(spans))


class SpanTranslator:
    """Translates English texts, and caches Apertium's output in `cache_directory`."""

    def __init__(self, cache_directory: Path) -> None:
        self._cache_directory = cache_directory

    def translate_texts(
        self, texts: Iterable[AnnotatedText], language: str
    ) -> dict[AnnotatedText, AnnotatedText]:
        """Map each of `texts` to its translation, omitting those that lost their text or spans."""
        sources = list(dict.fromkeys(texts))
        # A marked full stop ends the sentence for the rules, and the index identifies the output.
        stream = "".join(f"{encode_stream(text)}.[][#{i}]\0" for i, text in enumerate(sources))
        for mode in ROUTES[language]:
            stream = self._run_mode(mode, stream)
        translations = {}
        for output in stream.split("\0"):
            if match := re.fullmatch(r"(.*)\[#(\d+)\](.*)", output, re.DOTALL):
                source, translation = sources[int(match[2])], decode_stream(match[1] + match[3])
                if translation.text.strip() and bool(source.spans) == bool(translation.spans):
                    translations[source] = translation
        return translations

    def _run_mode(self, mode: str, stream: str) -> str:
        data = stream.encode()
        path = self._cache_directory / f"{mode}-{hashlib.sha256(data).hexdigest()[:16]}.txt"
        if not path.exists():
            command = ["apertium", "-u", "-f", "none", "-z", mode]
            install_hint = f"On Debian or Ubuntu, run `sudo apt-get install {_PACKAGES}`."
            try:
                output = subprocess.run(command, input=data, capture_output=True, check=True).stdout
            except (OSError, subprocess.CalledProcessError) as error:
                raise SetupError(
                    f"Apertium's mode {mode} failed: {error}. {install_hint}"
                ) from error
            if output.count(b"[#") < 0.9 * data.count(b"[#"):
                raise SetupError(
                    f"Apertium's mode {mode} returned incomplete output. {install_hint}"
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".tmp").write_bytes(output)
            path.with_suffix(".tmp").replace(path)
        return path.read_bytes().decode(errors="replace")
