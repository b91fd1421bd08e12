"""Labeled long premises and document pairs, built from the public corpora."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, islice
from pathlib import Path

from benchmarks.accuracy_sets import (
    ESXNLI_TRAINING_SIZE,
    SYNTHETIC_DATA_DIRECTORY,
    Example,
    read_examples,
    read_rte3,
    remove_last_clause,
)
from benchmarks.real_error_sets import convert_answer, read_ragtruth, read_shuffled_rows
from xentail.datatypes import Pair
from xentail.formats import read_records
from xentail.formats.documents import Document
from xentail.text.sentences import split_sentences
from xentail.text.tokenization import tokenize_words
from xentail.training.adapter.data.answers import get_claim_group
from xentail.training.adapter.data.contrast_sets import read_contrast_sets
from xentail.training.adapter.examples import create_group, is_held_out, read_json_lines

type ParallelParagraphs = Sequence[tuple[str, str]]

PAGE_EXCERPT_LENGTH = 2200
PREMISES_PER_DOCUMENT = 12
RAGTRUTH_ANSWER_COUNT = 120
MAX_WORD_OVERLAP = 0.4

_CONTRAST_LABELS = {"e": "entailment", "n": "neutral", "c": "contradiction"}
_EDIT_WEIGHTS = {"remove": 1, "add": 1, "move": 1, "change_number": 2, "keep": 5}
_ANTONYMS = (
    *(("before", "after"), ("more", "less"), ("first", "last"), ("won", "lost"), ("rose", "fell")),
    *(("largest", "smallest"), ("increase", "decrease"), ("bought", "sold"), ("north", "south")),
    *(("approved", "rejected"), ("high", "low"), ("new", "old"), ("against", "for")),
)


@dataclass(frozen=True)
class DocumentPair:
    """Two documents of single-line paragraphs, with the findings that `diff` should report.

    Each finding is `(kind, line)`. The line is in `b` for "only_in_b", and otherwise in `a`.
    """

    a: str
    b: str
    expected_findings: frozenset[tuple[str, int]]


def read_page_answers(data_directory: Path) -> list[Example]:
    """Read model-written, model-labeled answers about the first sentences of WiCE pages."""
    pages = read_json_lines(data_directory / "wice/dev.jsonl")
    examples = []
    for record in read_records(SYNTHETIC_DATA_DIRECTORY / "answers.tsv"):
        row = record.values
        sentences: list[str] = []
        for line in pages[int(row["page"])]["evidence"]:
            is_sentence = len(line) >= 60 and line.endswith(".") and not line.startswith("(meta")
            if is_sentence and sum(map(len, sentences)) <= PAGE_EXCERPT_LENGTH:
                sentences.append(line)
        label = {"contradiction": "contradiction", "addition": "neutral"}.get(row["kind"])
        pair = Pair(" ".join(sentences), row["claim"])
        examples.append(Example(pair, label or row["label"], row["page"]))
    return examples


def read_rag_answers() -> list[Example]:
    """Read model-written, model-labeled passages and answers with typical chat-model errors."""
    return [
        Example(
            Pair("\n\n".join(row["passages"]), sentence["text"]), sentence["label"], row["question"]
        )
        for row in read_json_lines(SYNTHETIC_DATA_DIRECTORY / "retrieved-answers.jsonl")
        for sentence in row["sentences"]
    ]


def read_held_out_ragtruth(data_directory: Path) -> Iterator[Example]:
    """Yield the sentences of training answers that the token head was not trained on."""
    rows = read_ragtruth(data_directory, "train")
    held_out_rows = (row for row in rows if is_held_out(create_group("ragtruth", row["group"])))
    for row in islice(held_out_rows, RAGTRUTH_ANSWER_COUNT):
        passages = (Document.from_text(text, row["id"], "auto").text for text in row["passages"])
        source = "\n\n".join(passages)
        for sentence in split_sentences(row["answer"], "en"):
            labels = {
                span["label"]
                for span in row["spans"]
                if span["start"] < sentence.end and sentence.start < span["end"]
            }
            label = "contradiction" if "contradicted" in labels else "neutral"
            yield Example(Pair(source, sentence.text), label if labels else "entailment", row["id"])


def read_held_out_claims(data_directory: Path, corpus: str) -> Iterator[Example]:
    """Yield the claims of a development set that the token head was not trained on."""
    for row in read_shuffled_rows(data_directory, f"{corpus}/dev"):
        if is_held_out(get_claim_group(corpus, row)):
            answer = convert_answer(row)
            label = "no_entailment" if answer.has_error else "entailment"
            yield Example(Pair("\n\n".join(answer.passages), answer.text), label, row["id"])


def read_held_out_contrasts() -> Iterator[Example]:
    """Yield answer sentences that the adapter was not trained on, each with three passages."""
    rng = random.Random(0)
    items_by_language = defaultdict(list)
    for item in read_contrast_sets(SYNTHETIC_DATA_DIRECTORY / "contrasts"):
        if item.corpus == "contrast-answers" and is_held_out(item.group):
            items_by_language[item.premises[0].language].append(item)
    for items in items_by_language.values():
        for group in batched(items, 3, strict=False):
            source = "\n\n".join(item.premises[0].render_text().text for item in group)
            for item in group:
                for roles in "e", "enc":
                    line = rng.choice([line for line in item.hypotheses if line.role in roles])
                    keys = line.keys[:1] if roles == "enc" else []
                    label = "contradiction" if keys else _CONTRAST_LABELS[line.role]
                    yield Example(Pair(source, line.render_text(keys).text), label, item.group)


def concatenate_premises(
    premises: Sequence[Example], claims: Sequence[Example], group_size: int
) -> Iterator[Example]:
    """Pair each of `claims` with a document of `group_size` premises that includes its premise."""
    for start in range(0, len(premises), group_size):
        group = slice(start, start + group_size)
        document = "\n\n".join(dict.fromkeys(example.pair.text for example in premises[group]))
        for claim in claims[group]:
            yield Example(Pair(document, claim.pair.hypothesis), claim.label, document)


def load_training_claims(data_directory: Path) -> dict[str, list[Example]]:
    """Return the claim verifier's training examples, by dataset name."""
    answers = read_page_answers(data_directory)
    datasets = {
        "answers": answers[::2],
        "retrieved answers": read_rag_answers()[::4],
        "answer contrasts": list(read_held_out_contrasts()),
        "RAGTruth": list(read_held_out_ragtruth(data_directory)),
        "ClaimVerify": list(read_held_out_claims(data_directory, "claimverify")),
        "CiteCheck": list(read_held_out_claims(data_directory, "citecheck")),
    }
    sample = random.Random(0).sample(range(800), 144)
    for languages, indices in (("it", "en"), sample[:72]), (("de", "fr"), sample[72:]):
        versions = (
            read_rte3(data_directory, language, "dev", three_way=True) for language in languages
        )
        premises, claims = ([version[index] for index in indices] for version in versions)
        examples = concatenate_premises(premises, claims, PREMISES_PER_DOCUMENT)
        datasets[f"RTE-3 dev, {'-'.join(languages)}"] = list(examples)
    spanish, english = (
        read_examples(data_directory / f"esxnli/{name}.tsv")[:ESXNLI_TRAINING_SIZE][:108]
        for name in ("es", "en-human")
    )
    esxnli = list(concatenate_premises(spanish, english, 3 * PREMISES_PER_DOCUMENT))
    datasets["esXNLI, es-en"] = esxnli
    datasets["unrelated"] = [
        Example(Pair(premise.pair.text, claim.pair.hypothesis), "neutral", premise.group)
        for premises, claims in ((answers[::3], esxnli[:72]), (esxnli[:72], answers[::6]))
        for premise, claim in zip(premises, claims, strict=False)
    ]
    return datasets


def read_parallel_paragraphs(
    data_directory: Path, languages: tuple[str, str], split: str, held_out_only: bool = False
) -> list[tuple[str, str]]:
    """Read RTE-3's premises in both `languages`, shuffled and without near-duplicates.

    With `held_out_only`, those that the adapter was trained on are left out.
    """
    english, french, *versions = (
        read_rte3(data_directory, language, split) for language in ("en", "fr", *languages)
    )
    paragraphs, word_sets = [], []
    for index in random.Random(0).sample(range(len(english)), len(english)):
        words = {word for word in tokenize_words(english[index].pair.text) if len(word) > 3}
        is_unseen = not held_out_only or is_held_out(create_group("rte3", french[index].pair.text))
        if is_unseen and all(
            len(words & other) < MAX_WORD_OVERLAP * min(len(words), len(other))
            for other in word_sets
        ):
            word_sets.append(words)
            a, b = (" ".join(version[index].pair.text.split()) for version in versions)
            paragraphs.append((a, b))
    return paragraphs


def truncate_paragraphs(paragraphs: ParallelParagraphs, word_count: int) -> list[tuple[str, str]]:
    """Return the shortest prefix of `paragraphs` with `word_count` words in the first language."""
    prefix = []
    for a, b in paragraphs:
        if word_count <= 0:
            break
        prefix.append((a, b))
        word_count -= len(a.split())
    return prefix


def insert_short_lines(
    paragraphs: ParallelParagraphs, languages: tuple[str, str]
) -> list[tuple[str, str]]:
    """Return `paragraphs` interleaved with model-written headings and instructions."""
    interleaved = list(paragraphs)
    for index, record in enumerate(read_records(SYNTHETIC_DATA_DIRECTORY / "short-lines.tsv")):
        interleaved.insert(3 * index, (record.values[languages[0]], record.values[languages[1]]))
    return interleaved


def build_unchanged_pair(paragraphs: ParallelParagraphs) -> DocumentPair:
    a, b = ("\n\n".join(version) for version in zip(*paragraphs, strict=True))
    return DocumentPair(a, b, frozenset())


def build_edited_pair(paragraphs: ParallelParagraphs, seed: int) -> DocumentPair:
    """Remove, add, move or change a number in about a tenth of the paragraphs of `b` each."""
    rng = random.Random(seed)
    a_paragraphs: list[str] = []
    b_entries: list[tuple[float, str, bool]] = []
    findings = set()
    for index, (a, b) in enumerate(paragraphs):
        [edit] = rng.choices(list(_EDIT_WEIGHTS), list(_EDIT_WEIGHTS.values()))
        if edit != "add":
            a_paragraphs.append(a)
        if edit == "remove":
            findings.add(("only_in_a", 2 * len(a_paragraphs) - 1))
            continue
        if edit == "change_number" and (changed := _change_shared_number(a, b, rng)):
            b = changed
            findings.add(("conflict", 2 * len(a_paragraphs) - 1))
        sort_key = rng.uniform(0, len(paragraphs)) if edit == "move" else index
        b_entries.append((sort_key, b, edit == "add"))
    b_entries.sort()
    findings |= {
        ("only_in_b", 2 * index + 1) for index, (_, _, is_added) in enumerate(b_entries) if is_added
    }
    b_document = "\n\n".join(b for _, b, _ in b_entries)
    return DocumentPair("\n\n".join(a_paragraphs), b_document, frozenset(findings))


def build_shortened_pair(paragraphs: ParallelParagraphs) -> DocumentPair:
    """Remove the last clause, if any, of each single-sentence paragraph of `b`."""
    b_paragraphs, findings = [], set()
    for index, (a, b) in enumerate(paragraphs):
        if len(split_sentences(a)) == 1 and (shortened := remove_last_clause(b)):
            b = shortened
            findings.add(("only_in_a", 2 * index + 1))
        b_paragraphs.append(b)
    a_document = build_unchanged_pair(paragraphs).a
    return DocumentPair(a_document, "\n\n".join(b_paragraphs), frozenset(findings))


def build_negated_pair(paragraphs: ParallelParagraphs) -> DocumentPair:
    """Substitute an antonym or toggle a negation in every second paragraph of the English `a`."""
    edits = [(rf"\b{word}\b", antonym) for word, antonym in _ANTONYMS]
    edits += [(r" not\b", ""), (r"\b(was|were|is|are|will|has been)\b", r"\1 not")]
    a_paragraphs, findings = [], set()
    for index, (a, _) in enumerate(paragraphs):
        edited = next((re.sub(*edit, a, count=1) for edit in edits if re.search(edit[0], a)), a)
        if index % 2 and edited != a and len(split_sentences(a)) == 1:
            a = edited.replace("has been not", "has not been")
            findings.add(("conflict", 2 * index + 1))
        a_paragraphs.append(a)
    b_document = build_unchanged_pair(paragraphs).b
    return DocumentPair("\n\n".join(a_paragraphs), b_document, frozenset(findings))


def _change_shared_number(a: str, b: str, rng: random.Random) -> str | None:
    """Return `b` with the last digit changed in a number that also occurs in `a`."""
    matches = [match for match in re.finditer(r"\d+", b) if match[0] in re.findall(r"\d+", a)]
    if not matches:
        return None
    offset = rng.choice(matches).end() - 1
    replacement = rng.choice([digit for digit in "123456789" if digit != b[offset]])
    return b[:offset] + replacement + b[offset + 1 :]
