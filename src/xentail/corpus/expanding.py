"""Data augmentation by back-translation: the paper's four combinations ("4C")."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from xentail.corpus.language_pairs import (
    resolve_languages,
    translate_texts,
    validate_language_pairs,
)
from xentail.corpus.merging import get_content_key, with_source_id
from xentail.corpus.sides import SIDES, get_field_text, get_side_text, with_translation
from xentail.datatypes import Translation
from xentail.errors import InputError
from xentail.formats import Row, validate_rows
from xentail.text.languages import get_language_name, normalize_language
from xentail.translation import TranslationService

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RoundTrip:
    """One side of a pair, translated from `language` into `pivot` and back."""

    side: str
    language: str
    pivot: str
    translation: Translation


def expand(
    rows: Iterable[Row],
    via: str | Sequence[str],
    service: TranslationService,
    *,
    text_lang: str | None = None,
    hypothesis_lang: str | None = None,
) -> list[Row]:
    """Add the distinct combinations of each pair's original and back-translated sides.

    Args:
        rows: The corpus.
        via: One or more pivot languages. A pivot is skipped for a side in that language.
        service: The translation service.
        text_lang: The language of texts that declare none. If None, it is detected.
        hypothesis_lang: The same for hypotheses.

    Returns:
        Each distinct row followed by its variants, which share its `source_id` field.

    Raises:
        InputError: If a row is invalid, or both sides are in the only pivot language.
        SetupError: If `service` does not support a required language pair.
    """
    rows = validate_rows(rows)
    pivots = list(dict.fromkeys(map(normalize_language, [via] if isinstance(via, str) else via)))
    languages = {
        side: resolve_languages(rows, side, default_language)
        for side, default_language in zip(SIDES, (text_lang, hypothesis_lang), strict=True)
    }
    _validate_pivots(rows, languages, pivots, service)
    round_trips = {
        side: [
            _translate_round_trips(rows, side, languages[side], pivot, service) for pivot in pivots
        ]
        for side in SIDES
    }
    original_keys = {get_content_key(row) for row in rows}
    seen_keys: set[object] = set()
    used_ids = {row.id for row in rows}
    expanded_rows = []
    for index, row in enumerate(map(with_source_id, rows)):
        if (labeled_key := (get_content_key(row), row.label)) in seen_keys:
            continue
        seen_keys.add(labeled_key)
        expanded_rows.append(replace(row, fields={"round_trip": "none"} | row.fields))
        side_round_trips = (
            [
                round_trip
                for pivot_round_trips in round_trips[side]
                if (round_trip := pivot_round_trips[index])
            ]
            for side in SIDES
        )
        for variant in _generate_variants(row, *side_round_trips):
            content_key = get_content_key(variant)
            if content_key not in original_keys and content_key not in seen_keys:
                seen_keys.add(content_key)
                expanded_rows.append(replace(variant, id=_allocate_id(variant.id, used_ids)))
    if flagged_count := sum(
        any(get_field_text(row, f"{side}_flags") for side in SIDES) for row in expanded_rows
    ):
        logger.warning(
            f"{flagged_count:,} pairs have a flagged translation, so their labels may be wrong: "
            "see the columns text_flags and hypothesis_flags"
        )
    return expanded_rows


def _validate_pivots(
    rows: Sequence[Row],
    languages: dict[str, list[str]],
    pivots: Sequence[str],
    service: TranslationService,
) -> None:
    for side, pivot in product(SIDES, pivots):
        validate_language_pairs(
            service, rows, side, [(language, pivot) for language in languages[side]]
        )
        validate_language_pairs(
            service, rows, side, [(pivot, language) for language in languages[side]]
        )
    skipped_sides = [side for side in SIDES if rows and len({*languages[side], *pivots}) == 1]
    if len(skipped_sides) == len(SIDES):
        raise InputError(
            f"the pairs are in {get_language_name(pivots[0])}; set via to another language"
        )
    for side in skipped_sides:
        logger.warning(
            f"The {side} is in {get_language_name(pivots[0])}, so it is not back-translated. "
            "Add a second language to via to vary it too"
        )


def _translate_round_trips(
    rows: Sequence[Row],
    side: str,
    languages: Sequence[str],
    pivot: str,
    service: TranslationService,
) -> list[RoundTrip | None]:
    texts = [get_side_text(row, side) for row in rows]
    forward_translations = translate_texts(
        service, texts, [(language, pivot) for language in languages]
    )
    back_translations = translate_texts(
        service,
        [forward.text if forward else "" for forward in forward_translations],
        [
            (pivot if forward and forward.text.strip() else language, language)
            for forward, language in zip(forward_translations, languages, strict=True)
        ],
    )
    round_trips: list[RoundTrip | None] = []
    for language, forward, backward in zip(
        languages, forward_translations, back_translations, strict=True
    ):
        if forward and backward:
            # Include the segments of both directions, to keep the quality flags of both.
            translation = replace(backward, segments=forward.segments + backward.segments)
            round_trips.append(RoundTrip(side, language, pivot, translation))
        else:
            round_trips.append(None)
    return round_trips


def _generate_variants(
    row: Row, premise_trips: list[RoundTrip], hypothesis_trips: list[RoundTrip]
) -> Iterator[Row]:
    for combination in product([None, *premise_trips], [None, *hypothesis_trips]):
        if round_trips := [round_trip for round_trip in combination if round_trip]:
            variant = row
            for round_trip in round_trips:
                language = round_trip.language
                variant = with_translation(
                    variant, round_trip.side, round_trip.translation, language, language
                )
            name = "+".join(
                f"{round_trip.side[0]}-{round_trip.pivot}" for round_trip in round_trips
            )
            yield replace(
                variant, id=f"{row.id}.{name}", fields=variant.fields | {"round_trip": name}
            )


def _allocate_id(base_id: str, used_ids: set[str]) -> str:
    """Reserve a unique id. Collisions occur when an expanded corpus is expanded again."""
    candidate_id, suffix = base_id, 1
    while candidate_id in used_ids:
        suffix += 1
        candidate_id = f"{base_id}.{suffix}"
    used_ids.add(candidate_id)
    return candidate_id
