"""Parsing of the spellings that corpora use for gold labels."""

import re
from collections.abc import Iterable, Sequence

from xentail.errors import InputError
from xentail.formats.records import format_cell, is_blank, normalize_column_name
from xentail.labels import DIRECTION_LABELS, THREE_WAY_LABELS, TWO_WAY_LABELS, LabelSet

_SPELLINGS = {
    "entailment": "entailment entails entailed entail e yes y true supported supports support",
    "neutral": "neutral n unknown notenoughinfo notenoughinformation nei",
    "contradiction": "contradiction contradictory contradicts contradict contradicted c "
    "refutes refuted",
    "no_entailment": "noentailment nonentailment notentailment notentailed notentails no false "
    "none notsupported unsupported partiallysupported",
    "bidirectional": "bidirectional paraphrase",
    "forward": "forward",
    "backward": "backward",
}
_LABELS_BY_SPELLING = {
    spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()
}
# The values for no consensus in SNLI and MEMERAG, and for a hidden test set.
_UNLABELED_SPELLINGS = {"-", "challengingtodetermine", "hidden"}
_NUMBER = re.compile(r"-?\d{1,18}(?:[.,]\d{1,30})?")
_ENTAILMENT_LABELS = {"entailment", "bidirectional", "forward"}


def is_number(spelling: object) -> bool:
    """Return whether `spelling` is a number, or a string that contains only one."""
    return bool(_NUMBER.fullmatch(format_cell(spelling).strip()))


def parse_labels(spellings: Iterable[str], order: Sequence[str] = ()) -> dict[str, str | None]:
    """Map a file's label spellings to labels.

    Args:
        spellings: All spellings in the file, because the meaning of some depends on the others.
        order: The labels numbered 0, 1 and so on, or `SPELLING=LABEL` entries.

    Returns:
        Each known spelling's label, or None if it means unlabeled. Unknown spellings are omitted.

    Raises:
        InputError: If `order` contains an unknown label.
    """
    overrides = _parse_label_order(order)
    keys = {spelling: _normalize_spelling(spelling) for spelling in spellings}
    keys = {spelling: overrides.get(key, key) for spelling, key in keys.items()}
    used_keys = {*keys.values(), *overrides.values()}
    labels: dict[str, str | None] = {**_LABELS_BY_SPELLING, **dict.fromkeys(_UNLABELED_SPELLINGS)}
    if used_keys & {"y", "yes"}:
        labels["n"] = "no_entailment"
    if "neutral" in map(labels.get, used_keys):
        labels |= dict.fromkeys(("no", "false"), "contradiction")  # RTE-3's three-way key
        if used_keys - _UNLABELED_SPELLINGS == {"entails", "neutral"}:
            labels["neutral"] = "no_entailment"  # SciTail
    if "paraphrase" in used_keys:
        labels["entailment"] = "forward"  # ASSIN
    if overrides:
        labels["-1"] = None  # unlabeled in Hugging Face datasets
    return {spelling: labels[key] for spelling, key in keys.items() if key in labels}


def format_unknown_label(spelling: str) -> str:
    """Return the error message for a gold label that `parse_labels` does not know."""
    return (
        f"the label {spelling[:40]!r} is not known. Add SPELLING=LABEL to label_order, "
        f"where LABEL is one of {', '.join(_SPELLINGS)}"
    )


def infer_label_set(labels: Iterable[str | None]) -> LabelSet:
    """Return the most fine-grained label set to which all of `labels` can be converted."""
    distinct_labels = set(labels) - {None}
    if distinct_labels <= set(THREE_WAY_LABELS):
        return LabelSet.THREE_WAY
    if distinct_labels <= set(DIRECTION_LABELS) and distinct_labels - set(TWO_WAY_LABELS):
        return LabelSet.DIRECTION
    return LabelSet.TWO_WAY


def convert_label(label: str, labels: str | int) -> str:
    """Convert `label` to the label set `labels`: 3, 2 or "direction".

    Raises:
        InputError: If `label` is not in the set and the set is not two-way.
    """
    label_set = LabelSet.from_option(labels)
    if label in label_set.labels:
        return label
    if label_set is LabelSet.TWO_WAY:
        return TWO_WAY_LABELS[label not in _ENTAILMENT_LABELS]
    raise InputError(f"the gold label {label} cannot be scored with labels set to {labels}")


def can_round_trip(spellings: Sequence[object], labels: Sequence[str | None]) -> bool:
    """Return whether a file with exactly these `spellings` is parsed as `labels`."""
    cells = list(map(format_cell, spellings))
    parsed_labels = parse_labels(set(cells))
    return [parsed_labels.get(cell, "unknown") for cell in cells] == list(labels)


def _normalize_spelling(spelling: str) -> str:
    if is_blank(spelling):
        return "-"
    if is_number(spelling):
        return f"{float(spelling.replace(',', '.')):g}"
    return normalize_column_name(spelling.strip())


def _parse_label_order(order: Sequence[str]) -> dict[str, str]:
    overrides = {}
    for index, entry in enumerate(order):
        spelling, _, label = entry.rpartition("=")
        if (key := _normalize_spelling(label)) not in {*_LABELS_BY_SPELLING, *_UNLABELED_SPELLINGS}:
            raise InputError(f"label_order has {label!r}; expected one of {', '.join(_SPELLINGS)}")
        overrides[_normalize_spelling(spelling or str(index))] = key
    return overrides
