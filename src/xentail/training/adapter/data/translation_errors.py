"""Examples from translations with labeled errors: WMT MQM, WMT21 critical errors and DEMETR."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from statistics import median
from typing import Any

from xentail.training.adapter.data.context import BuildContext
from xentail.training.adapter.examples import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    NOT_ENTAILMENT,
    UNLABELED,
    AnnotatedText,
    Example,
    Span,
    create_group,
    read_json_lines,
)

# An omission marked in the translation has no unsupported word there.
_MQM_SPAN_LABELS = {
    "mistranslation": CONTRADICTION,
    "addition": NEUTRAL,
    "hallucination": NOT_ENTAILMENT,
    "omission": UNLABELED,
}
# The labels with the translation as the hypothesis, and with the source as the hypothesis.
_MQM_LABELS = {
    "none": (ENTAILMENT, ENTAILMENT),
    "omission": (UNLABELED, NEUTRAL),
    "addition": (NEUTRAL, ENTAILMENT),
}
_DEMETR_LABELS = {
    "numbers_replaced": (CONTRADICTION, CONTRADICTION),
    "antonym": (CONTRADICTION, CONTRADICTION),
    "negation": (CONTRADICTION, CONTRADICTION),
    "addition": (NEUTRAL, ENTAILMENT),
    "hypernym": (UNLABELED, NEUTRAL),
    "adj_adv_removed": (ENTAILMENT, NEUTRAL),
    "pp_removed": (ENTAILMENT, NEUTRAL),
    "verb_removed": (UNLABELED, NOT_ENTAILMENT),
    "noun_removed": (UNLABELED, NOT_ENTAILMENT),
    "subj_removed": (UNLABELED, NOT_ENTAILMENT),
    "ne_removed": (UNLABELED, NOT_ENTAILMENT),
}
_MIN_LENGTH_RATIO = 0.8
_CJK = "\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef"


def detokenize_text(text: str, language: str) -> str:
    """Remove the spaces that a word tokenizer inserted, so that spacing does not predict labels."""
    if language in ("ja", "zh"):
        text = re.sub(rf"(?<=[{_CJK}]) | (?=[{_CJK}])", "", text)
        marks = str.maketrans(",.?!", "、。？！" if language == "ja" else "，。？！")
        text = re.sub(rf"(?<=[{_CJK}])[,.?!](?! \.)", lambda match: match[0].translate(marks), text)
    text = re.sub(r'" (.*?) "', r'"\1"', text)
    return re.sub(
        r" (?=[,.;:!?)\]%“])|(?<=[(\[„]) |(?<=\w) (?=[-/'] \w)|(?<=\w [-/']) (?=\w)", "", text
    )


def find_changed_spans(original: str, edited: str, label: int) -> tuple[Span, ...]:
    """Return the spans of the words in `edited` that differ from `original`, ignoring case.

    If words were only deleted, the spans are the words that follow the deletions.
    """
    before, after = (list(re.finditer(r"\w+(?:['’]\w+)?", text)) for text in (original, edited))
    matcher = SequenceMatcher(None, [w[0].lower() for w in before], [w[0].lower() for w in after])
    changes = [(start, end) for tag, *_, start, end in matcher.get_opcodes() if tag != "equal"]
    ranges = [(start, end - 1) for start, end in changes if end > start]
    ranges = ranges or [(min(start, len(after) - 1),) * 2 for start, _ in changes if after]
    return tuple((after[first].start(), after[last].end(), label) for first, last in ranges)


def read_translations(context: BuildContext, corpus: str) -> list[dict[str, Any]]:
    """Read the rows of `corpus` that may be fitted on, with a `group` for `is_held_out`."""
    directory = context.corpora_directory / corpus
    pattern = {"wmt-mqm": "wmt22_*", "wmt21-ced": "dev.*", "demetr": "all.*"}[corpus]
    rows = [row for path in sorted(directory.glob(pattern)) for row in read_json_lines(path)]
    # Two MQM files translate the same documents under different names.
    groups_by_text: dict[str, str] = {}
    aliases: dict[str, str] = {}
    for row in rows:
        group = row.setdefault("group", row["text"])
        if len(row["text"]) > 40 and groups_by_text.setdefault(row["text"], group) != group:
            aliases.setdefault(group, groups_by_text[row["text"]])
    for row in rows:
        row["group"] = create_group(corpus, aliases.get(row["group"], row["group"]))
        if corpus == "wmt21-ced":
            row["hypothesis"] = detokenize_text(row["hypothesis"], row["hypothesis_lang"])
    return _drop_incomplete_translations(rows) if corpus == "wmt21-ced" else rows


def _drop_incomplete_translations(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Drop unusually short "equivalent" translations, as an omission is rarely labeled critical."""
    ratios = [len(row["hypothesis"]) / len(row["text"]) for row in rows]
    by_language = defaultdict(list)
    for row, ratio in zip(rows, ratios, strict=True):
        by_language[row["hypothesis_lang"]].append(ratio)
    minima = {key: _MIN_LENGTH_RATIO * median(values) for key, values in by_language.items()}
    return [
        row
        for row, ratio in zip(rows, ratios, strict=True)
        if row["label"] != "equivalent" or ratio >= minima[row["hypothesis_lang"]]
    ]


def create_directions(
    corpus: str,
    row: dict[str, Any],
    labels: tuple[int, int],
    spans: tuple[tuple[Span, ...], tuple[Span, ...]] = ((), ()),
    variant: str = "original",
) -> Iterator[Example]:
    """Yield `row` with its translation as the hypothesis, then with its source as the hypothesis.

    A direction labeled UNLABELED is skipped. An error without spans becomes weak supervision.
    """
    texts, languages = (row["text"], row["hypothesis"]), (row["text_lang"], row["hypothesis_lang"])
    for label, error_spans in zip(labels, spans, strict=True):
        if label != UNLABELED:
            known = () if label == ENTAILMENT else error_spans or None
            yield Example(corpus, variant, row["group"], languages, *texts, label, known)
        texts, languages = texts[::-1], languages[::-1]


def build_translation_error_examples(context: BuildContext) -> Iterator[Example]:
    """Yield both directions of every labeled translation."""
    for row in read_translations(context, "wmt-mqm"):
        labels = _MQM_LABELS.get(row["category"], (NOT_ENTAILMENT, NOT_ENTAILMENT))
        spans = tuple((s["start"], s["end"], _MQM_SPAN_LABELS[s["label"]]) for s in row["spans"])
        omissions = tuple((s["start"], s["end"], NEUTRAL) for s in row["text_spans"])
        # Beside a mistranslation, omissions are not all of the source's unsupported words.
        reverse_spans = omissions if labels[1] == NEUTRAL else ()
        yield from create_directions("wmt-mqm", row, labels, (spans, reverse_spans))
    for row in read_translations(context, "wmt21-ced"):
        label = ENTAILMENT if row["label"] == "equivalent" else NOT_ENTAILMENT
        yield from create_directions("wmt21-ced", row, (label, label))
    yield from _build_demetr_examples(context)


def extract_antonyms(context: BuildContext) -> dict[str, str]:
    """Map English words to their antonyms, from DEMETR's one-word antonym edits."""
    antonyms: dict[str, str] = {}
    for row, faithful in _read_demetr(context):
        if row["category"].endswith("antonym"):
            before, after = (set(re.findall(r"\w+", t)) for t in (faithful, row["hypothesis"]))
            if len(before - after) == len(after - before) == 1:
                [word], [antonym] = before - after, after - before
                antonyms |= {word: antonym, antonym: word}
    return antonyms


def _read_demetr(context: BuildContext) -> list[tuple[dict[str, Any], str]]:
    """Return each row with the faithful translation that it is an edit of."""
    rows = read_translations(context, "demetr")
    faithful = {row["text"]: row["hypothesis"] for row in rows if row["category"] == "checked_mt"}
    return [(row, faithful[row["text"]]) for row in rows if row["text"] in faithful]


def _build_demetr_examples(context: BuildContext) -> Iterator[Example]:
    generator = random.Random(context.settings.seed)
    candidates = []
    for row, faithful in _read_demetr(context):
        kind = row["category"].split("_", 2)[-1]
        labels = _DEMETR_LABELS.get(kind, (NOT_ENTAILMENT, NOT_ENTAILMENT))
        spans: tuple[Span, ...] = ()
        if row["label"] == "equivalent":
            labels = (ENTAILMENT, ENTAILMENT)
        else:
            span_label = NEUTRAL if NEUTRAL in labels or UNLABELED in labels else CONTRADICTION
            spans = find_changed_spans(faithful, row["hypothesis"], span_label)
            reverse_spans = find_changed_spans(row["hypothesis"], faithful, span_label)
            if generator.random() < 0.5:
                english = row | {"text": faithful, "text_lang": "en"}
                yield from create_directions(
                    "demetr", english, labels, (spans, reverse_spans), "english"
                )
        yield from create_directions("demetr", row, labels, (spans, ()))
        if row["category"] == "reference":
            english = row | {"text": faithful, "text_lang": "en"}
            yield from create_directions("demetr", english, labels, variant="english")
        if row["category"] == "checked_mt" or kind in ("negation", "antonym", "addition"):
            candidates.append((row, labels, AnnotatedText(row["hypothesis"], spans)))
    languages = context.settings.translation_languages
    for language in dict.fromkeys(languages):
        sample = [
            c for c in candidates if languages[int(c[0]["group"], 16) % len(languages)] == language
        ]
        translations = context.translator.translate_texts((text for *_, text in sample), language)
        for row, labels, text in sample:
            if translation := translations.get(text):
                copy = row | {"hypothesis": translation.text, "hypothesis_lang": language}
                yield from create_directions(
                    "demetr", copy, labels, (translation.spans, ()), "translated"
                )
