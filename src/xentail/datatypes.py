"""The immutable values that pass through the pipeline, from a pair to its verdict."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from xentail.errors import InputError
from xentail.labels import Route, select_label

MAX_TEXT_CHARACTERS = 10_000_000

_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")


def validate_text(value: object, name: str) -> None:
    """Check that a value is a text that can be scored.

    Args:
        value: The value to check.
        name: The value's name in the error message.

    Raises:
        InputError: If `value` is not a string, is blank, is longer than `MAX_TEXT_CHARACTERS` or
            contains a surrogate code point.
    """
    if not isinstance(value, str):
        raise InputError(f"the {name} must be a string, not {type(value).__name__}")
    if not value or value.isspace():
        raise InputError(f"the {name} is empty")
    if len(value) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"the {name} has {len(value):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
        )
    if surrogate := _SURROGATE_PATTERN.search(value):
        raise InputError(f"the {name} is not valid Unicode at character {surrogate.start() + 1}")


@dataclass(frozen=True)
class Pair:
    """A premise and a hypothesis.

    Attributes:
        text: The premise.
        hypothesis: The statement that may follow from the premise.
        text_lang: The premise's language code, or None to detect it.
        hypothesis_lang: The hypothesis's language code, or None to detect it.
        text_translation: An English translation of the premise, used instead of a translator.
        hypothesis_translation: The same for the hypothesis.

    Raises:
        InputError: If a text or translation fails `validate_text`.
    """

    text: str
    hypothesis: str
    text_lang: str | None = None
    hypothesis_lang: str | None = None
    text_translation: str | None = None
    hypothesis_translation: str | None = None

    def __post_init__(self) -> None:
        validate_text(self.text, "text")
        validate_text(self.hypothesis, "hypothesis")
        if self.text_translation:
            validate_text(self.text_translation, "text's translation")
        if self.hypothesis_translation:
            validate_text(self.hypothesis_translation, "hypothesis's translation")


class InputText(NamedTuple):
    """One side of a `Pair`, with the language and English translation that the caller supplied."""

    text: str
    language: str | None = None
    translation: str | None = None


def split_pair(pair: Pair) -> tuple[InputText, InputText]:
    """Return the premise and the hypothesis of `pair`."""
    return (
        InputText(pair.text, pair.text_lang, pair.text_translation),
        InputText(pair.hypothesis, pair.hypothesis_lang, pair.hypothesis_translation),
    )


@dataclass(frozen=True)
class Segment:
    """The translation of the sentence at `source[start:end]`, with its quality flags."""

    start: int
    end: int
    text: str
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Translation:
    """A translated text.

    Attributes:
        text: The translation.
        translator: The translator's name, or "given" if the caller supplied the translation.
        segments: The translation of each source sentence.
    """

    text: str
    translator: str
    segments: tuple[Segment, ...]

    @property
    def flags(self) -> tuple[str, ...]:
        """The quality flags of all segments, sorted and without duplicates."""
        return tuple(sorted({flag for segment in self.segments for flag in segment.flags}))

    def to_dict(self) -> dict[str, Any]:
        """Return the translation's JSON representation."""
        return {"text": self.text, "translator": self.translator, "flags": list(self.flags)}


@dataclass(frozen=True)
class PreparedText:
    """A premise or hypothesis after language detection and translation.

    Attributes:
        text: The original text.
        language: Its language code, or None if detection was inconclusive.
        translation: Its English translation, if there is one.
    """

    text: str
    language: str | None
    translation: Translation | None = None

    @property
    def english(self) -> str | None:
        """The translation, the text itself if it is English, or else None."""
        if self.translation:
            return self.translation.text
        return self.text if self.language == "en" else None


class PreparedPair(NamedTuple):
    """An engine's input."""

    premise: PreparedText
    hypothesis: PreparedText


@dataclass(frozen=True)
class Evidence:
    """A passage of the premise that is relevant to a claim.

    Attributes:
        text: The passage, which is `premise[start:end]`.
        start: The character offset of its start.
        end: The character offset of its end.
        line: The 1-based number of its first line.
        claim: The hypothesis sentence that it was scored against.
        label: The engine's label for the passage and the claim.
        score: The probability of `label`.
    """

    text: str
    start: int
    end: int
    line: int
    claim: str
    label: str
    score: float

    def to_dict(self) -> dict[str, Any]:
        """Return the passage's JSON representation."""
        return {
            "text": self.text,
            "start": self.start,
            "end": self.end,
            "line": self.line,
            "claim": self.claim,
            "label": self.label,
            "score": self.score,
        }


@dataclass(frozen=True)
class Span:
    """Words that the premise does not support.

    Attributes:
        start: The character offset of their start in the hypothesis or claim.
        end: The character offset of their end.
        text: The words.
        score: The probability that they are unsupported.
    """

    start: int
    end: int
    text: str
    score: float

    def to_dict(self) -> dict[str, Any]:
        """Return the span's JSON representation."""
        return {"start": self.start, "end": self.end, "text": self.text, "score": self.score}


@dataclass(frozen=True)
class Prediction:
    """An engine's output for one pair.

    Attributes:
        scores: The probability of each label.
        route: The version of the pair that was scored.
        reasons: Sentences that explain the scores.
        details: The same explanation as JSON-serializable data.
        evidence: The passages that the scores are based on, if any were retrieved.
        spans: The least supported words of the hypothesis, whatever the label.
    """

    scores: dict[str, float]
    route: Route = Route.DIRECT
    reasons: tuple[str, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    evidence: tuple[Evidence, ...] = ()
    spans: tuple[Span, ...] = ()

    @property
    def label(self) -> str:
        """The most probable label."""
        return select_label(self.scores)

    def to_two_way(self) -> Prediction:
        """Return a copy with neutral and contradiction merged into `no_entailment`."""
        entailment = self.scores["entailment"]
        return replace(self, scores={"entailment": entailment, "no_entailment": 1 - entailment})

    def to_direction(self, backward_prediction: Prediction) -> Prediction:
        """Return a copy with the four direction labels of SemEval-2012 task 8.

        Args:
            backward_prediction: The prediction with premise and hypothesis swapped. The two
                directions are treated as independent.
        """
        forward, backward = self.scores["entailment"], backward_prediction.scores["entailment"]
        backward_reasons = (f"The other way: {reason}" for reason in backward_prediction.reasons)
        return replace(
            self,
            scores={
                "bidirectional": forward * backward,
                "forward": forward * (1 - backward),
                "backward": (1 - forward) * backward,
                "no_entailment": (1 - forward) * (1 - backward),
            },
            reasons=(*self.reasons, *backward_reasons),
            details={**self.details, "backward": backward_prediction.details},
        )


class ScoredPair(NamedTuple):
    """An engine's input together with its prediction."""

    pair: PreparedPair
    prediction: Prediction

    @property
    def label(self) -> str:
        """The most probable label."""
        return self.prediction.label

    @property
    def confidence(self) -> float:
        """The probability of `label`."""
        return self.prediction.scores[self.label]

    @property
    def entailment_probability(self) -> float:
        """The probability of entailment."""
        return self.prediction.scores["entailment"]

    @property
    def contradiction_probability(self) -> float:
        """The probability of contradiction, or 0 for a two-way prediction."""
        return self.prediction.scores.get("contradiction", 0.0)


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result for one pair.

    Attributes:
        label: The most probable label.
        scores: The probability of each label.
        unsure: Whether `confidence` is below the judge's `min_confidence`.
        text_lang: The premise's language code, or None if detection was inconclusive.
        hypothesis_lang: The same for the hypothesis.
        translations: The translations that were used, under the keys "text" and "hypothesis".
        route: The version of the pair that was scored.
        evidence: The passages that the verdict is based on, if any were retrieved.
        reasons: Sentences that explain the verdict.
        details: The same explanation as JSON-serializable data.
        spans: The words of the hypothesis that are not supported. Empty if it is entailed, or if
            the engine cannot locate the error.
    """

    label: str
    scores: dict[str, float]
    unsure: bool
    text_lang: str | None
    hypothesis_lang: str | None
    translations: dict[str, Translation]
    route: str
    evidence: tuple[Evidence, ...]
    reasons: tuple[str, ...]
    details: dict[str, Any]
    spans: tuple[Span, ...] = ()

    def __repr__(self) -> str:
        return f"<Verdict {self.label} {self.confidence:.0%}{', unsure' if self.unsure else ''}>"

    @property
    def confidence(self) -> float:
        """The probability of `label`."""
        return self.scores[self.label]

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON representation that every interface writes."""
        return {
            "label": self.label,
            "scores": self.scores,
            "unsure": self.unsure,
            "text_lang": self.text_lang,
            "hypothesis_lang": self.hypothesis_lang,
            "translations": {
                side: translation.to_dict() for side, translation in self.translations.items()
            },
            "route": self.route,
            "evidence": [passage.to_dict() for passage in self.evidence],
            "reasons": list(self.reasons),
            "details": self.details,
            "spans": [span.to_dict() for span in self.spans],
        }
