"""The contrast sets' format, and the examples that are derived from it."""

import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from xentail.errors import InputError
from xentail.training.adapter.data.contrast_sets import ContrastLine, parse_item, read_contrast_sets
from xentail.training.adapter.data.contrasts import (
    build_contrast_examples,
    create_example,
    sample_examples,
)
from xentail.training.adapter.examples import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    is_held_out,
)

PAIRS_DIRECTORY = Path(__file__).parents[3] / "benchmarks" / "data"
ITEM = parse_item(
    "p en The {1 cat|dog} {3 sleeps|does not sleep} {2 |outside}.\n"
    "p de {1 Die Katze|Der Hund} schläft {3 |nicht} {2 |draußen}.\n"
    "n en The cat is [[old]].",
    "test",
)


def get_span_texts(example):
    return [example.hypothesis[start:end] for start, end, _ in example.spans or ()]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{1 |Today} it rains.", "it rains."),
        ("It {1 |often} rains.", "It rains."),
        ("It rains {1 |today}.", "It rains."),
        ("An {1 |un}safe road", "An safe road"),
        ("今天{1 |经常}下雨。", "今天下雨。"),
    ],
)
def test_render_text_omits_extra_space_for_empty_alternative(template, expected):
    assert ContrastLine("p", "en", template).render_text().text == expected


@pytest.mark.parametrize(
    ("premise_keys", "hypothesis_keys", "label", "span_texts"),
    [
        ("", "", ENTAILMENT, []),
        ("12", "12", ENTAILMENT, []),
        ("", "1", CONTRADICTION, ["Der Hund"]),
        ("1", "", CONTRADICTION, ["Die Katze"]),
        ("", "2", NEUTRAL, ["draußen"]),
        ("2", "", ENTAILMENT, []),
        ("", "3", CONTRADICTION, ["nicht"]),
        ("3", "", CONTRADICTION, []),
    ],
)
def test_create_example_labels_the_slots_that_differ(
    premise_keys, hypothesis_keys, label, span_texts
):
    example = create_example(ITEM, *ITEM.premises, set(premise_keys), set(hypothesis_keys))
    assert (example.label, get_span_texts(example)) == (label, span_texts)
    assert (example.spans is None) == (label != ENTAILMENT and not span_texts)


def test_sample_examples_keeps_the_marks_of_a_hypothesis():
    [example] = sample_examples(ITEM, ITEM.premises[0], ITEM.hypotheses[0], random.Random(0))
    assert (example.label, get_span_texts(example)) == (NEUTRAL, ["old"])


@pytest.mark.parametrize(
    "item", ["p en A {1 b}.", "p en A {1 b|c}.\np de A.", "p en A.\nc en B.", "e en A."]
)
def test_read_contrast_sets_names_the_line_of_a_malformed_item(tmp_path, item):
    (tmp_path / "set.txt").write_text(f"p en A.\np de B.\n\n{item}\n", "utf-8")
    with pytest.raises(InputError, match=r"set\.txt, item at line 4"):
        list(read_contrast_sets(tmp_path))


def test_build_contrast_examples_keeps_held_out_premises_out_of_training():
    context = SimpleNamespace(settings=SimpleNamespace(seed=0), pairs_directory=PAIRS_DIRECTORY)
    examples = list(build_contrast_examples(context))
    assert all(end <= len(e.hypothesis) for e in examples for _, end, _ in e.spans or ())
    training_text = "\n".join({e.premise for e in examples if not is_held_out(e.group)})
    items = read_contrast_sets(PAIRS_DIRECTORY / "contrasts")
    held_out = [item for item in items if is_held_out(item.group) and item.question]
    assert held_out
    assert not any(item.premises[0].render_text().text in training_text for item in held_out)
