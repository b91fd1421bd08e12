"""Examples from the contrast sets: minimal pairs, and passages made of several items."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import permutations, product

from xentail.training.adapter.data.context import BuildContext
from xentail.training.adapter.data.contrast_sets import (
    ContrastItem,
    ContrastLine,
    read_contrast_sets,
)
from xentail.training.adapter.data.premises import format_premise
from xentail.training.adapter.examples import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    AnnotatedText,
    Example,
    derive_label,
    is_held_out,
    join_texts,
)

# The probability that both sides use a slot's second alternative, so that neither is a cue.
_SWITCH_RATE = 0.4
_QUESTION_RATE = 0.3
_SAMPLES_PER_PARALLEL_PAIR = 2
_DOCUMENTS_PER_ITEM = 2
_DOCUMENT_ERROR_RATE = 0.3


def create_example(
    item: ContrastItem,
    premise: ContrastLine,
    hypothesis: ContrastLine,
    premise_keys: Set[str],
    hypothesis_keys: Set[str],
) -> Example:
    """Return the example for two lines of `item`, each with the given slots switched."""
    labels = {
        key: NEUTRAL if key in item.optional_keys else CONTRADICTION
        for key in premise_keys ^ hypothesis_keys
        if key in hypothesis_keys or key not in item.optional_keys
    }
    text, spans = hypothesis.render_text(hypothesis_keys, labels)
    label = max(labels.values(), default=derive_label(spans))
    return Example(
        item.corpus,
        "parallel" if hypothesis.role == "p" else "original",
        item.group,
        (premise.language, hypothesis.language),
        premise.render_text(premise_keys).text,
        text,
        label,
        spans if spans or label == ENTAILMENT else None,
    )


def sample_examples(
    item: ContrastItem, premise: ContrastLine, hypothesis: ContrastLine, generator: random.Random
) -> list[Example]:
    """Return an example whose slots agree and, if there is a slot, one that differs in one slot."""
    shared_keys = [key for key in hypothesis.keys if key in premise.keys]
    keys = {key for key in shared_keys if generator.random() < _SWITCH_RATE}
    versions = [keys]
    if hypothesis.keys:
        versions.append(keys ^ {generator.choice(hypothesis.keys)})
    return [create_example(item, premise, hypothesis, keys, version) for version in versions]


def _create_pair_examples(item: ContrastItem, generator: random.Random) -> Iterator[Example]:
    pairs = list(product(item.premises, item.hypotheses))
    parallel_pairs = list(permutations(item.premises, 2))
    if item.hypotheses:
        pairs += [pair for pair in pairs if set(pair[0].keys) & set(pair[1].keys)]
        pairs += generator.sample(parallel_pairs, min(1, len(parallel_pairs)))
    else:
        pairs += _SAMPLES_PER_PARALLEL_PAIR * parallel_pairs
        pairs.append((generator.choice(item.premises),) * 2)
    for premise, hypothesis in pairs:
        question = item.question if generator.random() < _QUESTION_RATE else None
        for example in sample_examples(item, premise, hypothesis, generator):
            yield example._replace(premise=format_premise(question, example.premise))


def _create_document_example(
    entries: Sequence[tuple[ContrastItem, ContrastLine, ContrastLine]], generator: random.Random
) -> Example:
    """Join the premises of several items, and a hypothesis for each of the first few."""
    examples = []
    for entry in entries:
        first, *others = sample_examples(*entry, generator)
        has_error = others and others[0].spans and generator.random() < _DOCUMENT_ERROR_RATE
        examples.append(others[0] if has_error else first)
    claims = examples[: generator.choice((1, 1, 2, 3))]
    text, spans = join_texts(AnnotatedText(claim.hypothesis, claim.spans or ()) for claim in claims)
    generator.shuffle(examples)
    premise = " ".join(example.premise for example in examples)
    return claims[0]._replace(
        variant="passages", premise=premise, hypothesis=text, label=derive_label(spans), spans=spans
    )


def _create_document_examples(
    items: Sequence[ContrastItem], generator: random.Random
) -> Iterator[Example]:
    """A document has one corpus, one language pair and one side of the held-out split."""
    buckets: dict[tuple[object, ...], dict[str, list[tuple[ContrastLine, ContrastLine]]]]
    buckets = defaultdict(lambda: defaultdict(list))
    for item in items:
        for premise, hypothesis in product(item.premises, item.hypotheses or item.premises):
            if premise is not hypothesis:
                key = item.corpus, premise.language, hypothesis.language, is_held_out(item.group)
                buckets[key][item.group].append((premise, hypothesis))
    items_by_group = {item.group: item for item in items}
    pools = [pool for pool in buckets.values() if len(pool) > 1]
    weights = [sum(map(len, pool.values())) for pool in pools]
    for pool in generator.choices(pools, weights, k=_DOCUMENTS_PER_ITEM * len(items)):
        groups = generator.sample(list(pool), min(len(pool), generator.randint(2, 4)))
        entries = [(items_by_group[group], *generator.choice(pool[group])) for group in groups]
        yield _create_document_example(entries, generator)


def build_contrast_examples(context: BuildContext) -> Iterator[Example]:
    """Yield the pair and document examples of all contrast sets."""
    generator = random.Random(context.settings.seed)
    items = list(read_contrast_sets(context.pairs_directory / "contrasts"))
    for item in items:
        yield from dict.fromkeys(_create_pair_examples(item, generator))
    yield from _create_document_examples(items, generator)
