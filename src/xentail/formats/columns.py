"""The mapping from a file's columns to roles: the id, the label and the fields of `Pair`."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from xentail.formats.records import RecordValues, TableOptions, normalize_column_name

# The column names of each role, in order of precedence. They are compared after normalization.
COLUMN_ALIASES = {
    "id": ("id", "pair_id", "uid", "idx"),
    "text": (
        *("premise", "text", "sentence1", "t", "t1", "sentence_a", "text_a", "text1"),
        *("evidence", "context", "contexts", "retrieved_contexts", "passage", "passages"),
        *("doc", "document", "documents"),
    ),
    "hypothesis": (
        *("hypothesis", "claim", "sentence2", "h", "t2", "sentence_b", "text_b", "text2"),
        "statement",
    ),
    "label": (
        *("gold_label", "entailment", "label", "label_text", "entailment_judgment", "gold"),
        "value",
    ),
    "text_lang": ("text_lang", "text_language", "premise_lang", "t.lang", "t1.lang"),
    "hypothesis_lang": (
        *("hypothesis_lang", "hypothesis_language", "claim_lang", "h.lang", "t2.lang"),
    ),
    "text_translation": ("text_translation", "premise_translation"),
    "hypothesis_translation": ("hypothesis_translation", "claim_translation"),
}
PAIR_ROLES = tuple(role for role in COLUMN_ALIASES if role not in ("id", "label"))


@dataclass(frozen=True)
class ReadOptions(TableOptions):
    """How to read a pair file. A column that is None is found by its names in `COLUMN_ALIASES`.

    A column name may be a dotted path into a JSON object, or a number if `header` is false.

    Attributes:
        id_column: The column of the pair's id.
        text_column: The column of the premise.
        hypothesis_column: The column of the hypothesis.
        label_column: The column of the gold label.
        text_lang_column: The column of the premise's language.
        hypothesis_lang_column: The column of the hypothesis's language.
        text_translation_column: The column of the premise's English translation.
        hypothesis_translation_column: The column of the hypothesis's English translation.
        label_order: The labels numbered 0, 1 and so on, or `SPELLING=LABEL` entries.
        label_file: A file with one gold label per line.
        gold: Whether to parse gold labels. This loads the whole file, because the meaning of NO
            depends on the other labels. Otherwise rows are streamed.
    """

    id_column: str | None = None
    text_column: str | None = None
    hypothesis_column: str | None = None
    label_column: str | None = None
    text_lang_column: str | None = None
    hypothesis_lang_column: str | None = None
    text_translation_column: str | None = None
    hypothesis_translation_column: str | None = None
    label_order: tuple[str, ...] = ()
    label_file: Path | None = None
    gold: bool = True

    def get_explicit_columns(self) -> dict[str, str]:
        """Return the column names that these options specify, by role."""
        columns = {role: getattr(self, f"{role}_column") for role in COLUMN_ALIASES}
        if not self.header:
            columns["text"] = columns["text"] or "1"
            columns["hypothesis"] = columns["hypothesis"] or "2"
        return {role: name for role, name in columns.items() if name}

    def get_required_columns(self) -> list[tuple[str, ...]]:
        """Return the accepted names of each column that the file must have."""
        columns = {role: (role, *COLUMN_ALIASES[role]) for role in ("text", "hypothesis")}
        columns |= {role: (name,) for role, name in self.get_explicit_columns().items()}
        return list(columns.values())


@lru_cache(maxsize=64)
def find_columns(keys: tuple[str, ...], options: ReadOptions) -> dict[str, list[str]]:
    """Return the candidate keys for each role, in order of precedence.

    A key that `options` assigns to one role is not a candidate for another.
    """
    explicit_keys = {
        role: find_key(keys, name) or name for role, name in options.get_explicit_columns().items()
    }
    candidates = {role: [key] for role, key in explicit_keys.items()}
    free_keys = [key for key in keys if key not in explicit_keys.values()]
    for role in COLUMN_ALIASES.keys() - explicit_keys.keys():
        ranks = {
            normalize_column_name(name): rank for rank, name in enumerate(COLUMN_ALIASES[role])
        }
        if matches := [key for key in free_keys if normalize_column_name(key) in ranks]:
            candidates[role] = sorted(matches, key=lambda key: ranks[normalize_column_name(key)])
    if not options.header and keys == ("1", "2", "3") and "3" in free_keys:
        candidates.setdefault("label", ["3"])
    return candidates


def find_key(keys: Collection[str], name: str) -> str | None:
    """Return the key that equals `name`, exactly or else after normalization."""
    if name in keys:
        return name
    normalized_name = normalize_column_name(name)
    return next((key for key in keys if normalize_column_name(key) == normalized_name), None)


def get_nested_value(values: RecordValues, name: str) -> Any:
    """Return the value at `name`, which is a key or a dotted path such as "meta.id", or None."""
    if (key := find_key(values, name)) is not None:
        return values[key]
    parent_name, _, child_name = name.partition(".")
    parent = get_nested_value(values, parent_name) if child_name else None
    return get_nested_value(parent, child_name) if isinstance(parent, dict) else None


def make_unique_column_name(name: str, *used_names: Collection[str]) -> str:
    """Prefix `name` with "input_" until it is in none of the collections `used_names`."""
    name = f"input_{name}"
    is_used = any(name in names for names in used_names)
    return make_unique_column_name(name, *used_names) if is_used else name
