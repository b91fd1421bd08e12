"""Faithful and edited examples from aligned translations: single sentences and documents."""

import csv
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from xentail.training.adapter.data.context import BuildContext
from xentail.training.adapter.data.edits import EditGenerator
from xentail.training.adapter.data.lexicon import AlignedPair, Lexicon
from xentail.training.adapter.data.nli_pairs import read_nli_pairs
from xentail.training.adapter.data.translation_errors import (
    create_directions,
    extract_antonyms,
    read_translations,
)
from xentail.training.adapter.examples import (
    ENTAILMENT,
    NEUTRAL,
    NOT_ENTAILMENT,
    UNLABELED,
    AnnotatedText,
    Example,
    create_group,
    derive_label,
    is_held_out,
    join_texts,
)

_MAX_CHARACTERS = 500
_SHORT_CHARACTERS = 45
_IDENTITY_RATE = 0.08
# Both texts of a short pair may get one of these, as interface strings have them.
_INTERFACE_TEMPLATES = ("{}", "{}", "{}", "{}:", "{}…", "{}: %s", "{} (%(n)d)", "{}: {{0}}")


def _read_aligned_pairs(context: BuildContext, generator: random.Random) -> Iterator[AlignedPair]:
    for corpus in ("wmt-mqm", "demetr", "wmt21-ced"):
        for row in read_translations(context, corpus):
            if row["label"] == "equivalent" and not row["category"].startswith("minor"):
                languages = (row["text_lang"], row["hypothesis_lang"])
                yield AlignedPair(corpus, row["group"], languages, (row["text"], row["hypothesis"]))
    for pair in read_nli_pairs(context):
        for versions in (pair.premises, pair.hypotheses):
            mixes = list(combinations(versions, 2))
            # A text with no translation is aligned with itself.
            if not mixes and "und" not in versions and generator.random() < _IDENTITY_RATE:
                mixes = [(language, language) for language in versions]
            for a, b in generator.sample(mixes, min(len(mixes), 3)):
                yield AlignedPair(pair.corpus, pair.group, (a, b), (versions[a], versions[b]))
    with (context.pairs_directory / "plain-sentences.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            group = create_group("plain-sentences", row["en"])
            for a, b in combinations([key for key in row if key != "altered"], 2):
                yield AlignedPair("plain-sentences", group, (a, b), (row[a], row[b]))


def collect_aligned_pairs(context: BuildContext, generator: random.Random) -> list[AlignedPair]:
    """Return the corpora's faithful translations, machine-translated copies and identity pairs."""
    pairs = list(dict.fromkeys(_read_aligned_pairs(context, generator)))
    pairs = [pair for pair in pairs if max(map(len, pair.texts)) <= _MAX_CHARACTERS]
    # Apertium translates short sentences best, and short strings are scarce.
    sources = [p if p.languages[0] == "en" else p.reverse() for p in pairs if "en" in p.languages]
    sources.sort(key=lambda pair: len(pair.texts[0]) * generator.random())
    del sources[context.settings.translated_sentence_count :]
    for pair in generator.sample(pairs, int(_IDENTITY_RATE * len(pairs))):
        side = generator.randrange(2)
        language, copy = pair.languages[side], pair.texts[side]
        pairs.append(pair._replace(languages=(language, language), texts=(copy, copy)))
    languages = context.settings.translation_languages
    for offset, language in enumerate(languages):
        sample = sources[offset :: len(languages)]
        texts = [AnnotatedText(pair.texts[0]) for pair in sample]
        translations = context.translator.translate_texts(texts, language)
        for pair, text in zip(sample, texts, strict=True):
            if text in translations and translations[text].text != text.text:
                side = generator.randrange(2)
                pairs.append(
                    pair._replace(
                        languages=(pair.languages[side], language),
                        texts=(pair.texts[side], translations[text].text),
                    )
                )
    return pairs


def _create_word_pairs(
    pairs: Sequence[AlignedPair], lexicon: Lexicon, generator: random.Random
) -> list[AlignedPair]:
    """Return one-word pairs from the lexicon, each with the group of its first occurrence."""
    words: dict[tuple[str, ...], AlignedPair] = {}
    for pair in pairs:
        for a, b in lexicon.link_words(pair):
            if a.text != b.text:
                words.setdefault(
                    tuple(sorted((a.text, b.text))), pair._replace(texts=(a.text, b.text))
                )
    return generator.sample(list(words.values()), min(len(words), len(pairs) // 6))


def create_sentence_examples(
    pair: AlignedPair, editor: EditGenerator, edit_count: int, generator: random.Random
) -> Iterator[Example]:
    """Yield both directions of `pair`, and of up to `edit_count` edits and their controls."""
    for index in range(edit_count + 1):
        pair = pair.reverse() if index != 1 or generator.random() < 0.5 else pair
        row = {
            "group": pair.group,
            "text": pair.texts[1],
            "text_lang": pair.languages[1],
            "hypothesis": pair.texts[0],
            "hypothesis_lang": pair.languages[0],
        }
        if index == 0:
            yield from create_directions(pair.corpus, row, (ENTAILMENT,) * 2, variant="faithful")
        elif edit := editor.sample_edit(pair):
            row["hypothesis"] = edit.edited.text
            # Without spans, the reverse direction teaches less, so half are skipped.
            is_skipped = (
                edit.reverse_spans is None and edit.label != UNLABELED and generator.random() < 0.5
            )
            labels = (edit.label, UNLABELED if is_skipped else edit.reverse_label)
            spans = (edit.edited.spans, edit.reverse_spans or ())
            yield from create_directions(pair.corpus, row, labels, spans, f"edit-{edit.name}")
            if edit.control:
                control = row | {"text": edit.control}
                labels = generator.choice(((ENTAILMENT, UNLABELED), (UNLABELED, ENTAILMENT)))
                yield from create_directions(pair.corpus, control, labels, variant="control")


def create_document_example(
    pairs: Sequence[AlignedPair], editor: EditGenerator, generator: random.Random
) -> Example:
    """Return an example whose hypothesis translates a few of its premise's sentences.

    A hypothesis sentence may have an edit, a control edit, or no counterpart in the premise.
    """
    sentence_count = min(len(pairs), generator.randint(1, 4))
    premises = [pair.texts[1] for pair in pairs]
    hypotheses = []
    start = generator.randint(0, len(pairs) - sentence_count)
    for index in range(start, start + sentence_count):
        pair = pairs[index]
        hypothesis, draw = AnnotatedText(pair.texts[0]), generator.random()
        if draw < 0.05 and sum(map(bool, premises)) > 1:
            premises[index] = ""
            hypothesis = AnnotatedText(hypothesis.text, ((0, len(hypothesis.text), NEUTRAL),))
        elif draw < 0.15 and (edit := editor.sample_edit(pair.reverse())) and edit.reverse_spans:
            premises[index] = edit.edited.text
            hypothesis = AnnotatedText(hypothesis.text, edit.reverse_spans)
        elif 0.15 <= draw < 0.45 and (edit := editor.sample_edit(pair)):
            if draw >= 0.3 and edit.control:
                premises[index], hypothesis = edit.control, AnnotatedText(edit.edited.text)
            elif draw < 0.3 and edit.label != UNLABELED:
                hypothesis = edit.edited
        hypotheses.append(hypothesis)
    if len(pairs) > sentence_count:
        generator.shuffle(premises)
    text, spans = join_texts(hypotheses)
    return Example(
        pairs[0].corpus,
        "document",
        pairs[0].group,
        pairs[0].languages[::-1],
        " ".join(filter(None, premises)),
        text,
        NOT_ENTAILMENT if spans and derive_label(spans) != NEUTRAL else derive_label(spans),
        spans,
    )


def _decorate_pair(pair: AlignedPair, generator: random.Random) -> AlignedPair:
    """Make a short pair look like an interface string."""
    if max(map(len, pair.texts)) > _SHORT_CHARACTERS or not pair.texts[0][-1].isalpha():
        return pair
    template = generator.choice(_INTERFACE_TEMPLATES)
    is_capitalized = generator.random() < 0.7
    first, second = (
        template.format(text[0].upper() + text[1:] if is_capitalized else text)
        for text in pair.texts
    )
    return pair._replace(texts=(first, second))


def build_synthetic_examples(context: BuildContext) -> Iterator[Example]:
    """Yield the sentence and document examples of all aligned pairs."""
    settings = context.settings
    generator = random.Random(settings.seed)
    pairs = collect_aligned_pairs(context, generator)
    lexicon = Lexicon(pairs, context.tokenize)
    editor = EditGenerator(lexicon, extract_antonyms(context), generator)
    for pair in pairs + _create_word_pairs(pairs, lexicon, generator):
        # The "equivalent" translations of wmt21-ced may have minor errors, so they count less.
        edit_count = 1 if pair.corpus == "wmt21-ced" else settings.edits_per_pair
        yield from create_sentence_examples(
            _decorate_pair(pair, generator), editor, edit_count, generator
        )
    # A document has one corpus, one language pair and one side of the held-out split.
    buckets = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: pair.group):
        for oriented in dict.fromkeys((pair, pair.reverse())):
            buckets[pair.corpus, oriented.languages, is_held_out(pair.group)].append(oriented)
    pools = [pool for pool in buckets.values() if len(pool) >= 8]
    weights = [len(pool) ** 0.7 for pool in pools]
    for pool in generator.choices(pools, weights, k=settings.document_count):
        start = generator.randrange(len(pool) - 1)
        # Two pairs of one group may state the same fact, which would support an edit's original.
        window = {pair.group: pair for pair in pool[start : start + generator.randint(2, 16)]}
        yield create_document_example(list(window.values())[:9], editor, generator)
