"""The builders of the adapter's training examples, on inline samples."""

import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xentail.training.adapter.data.answers import partition_runs, split_answer
from xentail.training.adapter.data.edits import EditGenerator
from xentail.training.adapter.data.lexicon import AlignedPair, Lexicon
from xentail.training.adapter.data.premises import SentenceSelector, flatten_record
from xentail.training.adapter.data.projection import SpanTranslator, decode_stream, encode_stream
from xentail.training.adapter.data.synthetic import create_sentence_examples
from xentail.training.adapter.data.translation_errors import detokenize_text, find_changed_spans
from xentail.training.adapter.encoding import label_tokens
from xentail.training.adapter.examples import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    AnnotatedText,
    Example,
    create_group,
    is_held_out,
    join_texts,
    read_examples,
    write_examples,
)


def get_marked_texts(text, spans):
    return [text[start:end] for start, end, _ in spans]


def create_pair(english, spanish):
    return AlignedPair("sample", create_group("sample", english), ("en", "es"), (english, spanish))


def create_editor(*pairs, seed=0):
    return EditGenerator(Lexicon(pairs, list), {}, random.Random(seed))


def test_is_held_out_selects_about_15_percent_of_groups():
    count = sum(is_held_out(create_group("sample", str(index))) for index in range(4000))
    assert 540 < count < 660


def test_create_group_ignores_whitespace():
    assert create_group("sample", " a\n b") == create_group("sample", "a b")


def test_read_examples_returns_what_was_written(tmp_path):
    examples = [
        Example("a", "original", "0f", ("en", "ja"), "p\u2028", "猫", NEUTRAL, ((0, 1, NEUTRAL),)),
        Example("b", "original", "1f", ("en", "en"), "p", "h", CONTRADICTION, None, "7", True),
    ]
    write_examples(examples, tmp_path / "examples.jsonl.xz")
    assert read_examples(tmp_path / "examples.jsonl.xz") == examples


def test_flatten_record_yields_one_statement_per_leaf():
    record = {"amenities": {"Sauna": False, "Pool": None}, "notes": [{"text": "Quiet\nrooms!"}]}
    assert list(flatten_record(record)) == [
        "amenities Sauna: false.",
        "amenities Pool: null.",
        "notes text: Quiet rooms!",
    ]


def test_select_indices_covers_every_term_before_repeating_one():
    selector = SentenceSelector(["The ferry sails daily.", "Daily, the ferry sails.", "Bikes pay."])
    assert selector.select_indices("The ferry sails daily and bikes pay.", [5, 5, 5], 10) == [0, 2]


def test_split_answer_divides_a_span_that_crosses_sentences():
    answer = AnnotatedText("The gate is red.\n\nIt opens at six.", ((12, 26, NEUTRAL),))
    assert get_marked_texts(*join_texts(split_answer(answer, "en"))) == ["red.", "It opens"]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(1, 30)), st.integers(1, 40))
def test_partition_runs_covers_each_sentence_once_within_the_limit(lengths, max_length):
    runs = [lengths[run] for run in partition_runs(lengths, max_length)]
    assert [length for run in runs for length in run] == lengths
    assert all(len(run) == 1 or sum(run) <= max_length for run in runs)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.text("ab.[]\\/^$#é", min_size=1), min_size=1))
def test_decode_stream_inverts_encode_stream(words):
    source = AnnotatedText(" ".join(words), ((0, len(words[0]), NEUTRAL),))
    assert decode_stream(encode_stream(source)) == source


@pytest.mark.integration
@pytest.mark.skipif(not shutil.which("apertium"), reason="Apertium is not installed")
def test_translate_texts_projects_a_span_across_reordering(tmp_path):
    source = AnnotatedText("I have a green table.", ((9, 14, CONTRADICTION),))
    translation = SpanTranslator(tmp_path).translate_texts([source], "es")[source]
    assert translation.text.endswith("mesa verde.")
    assert get_marked_texts(*translation) == ["verde"]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ('Die E - Mail ( neu ) heißt " Gruß " .', "de", 'Die E-Mail (neu) heißt "Gruß".'),
        ("猫 が 寝 て い ま す .", "ja", "猫が寝ています。"),
        ("你好 , 世界 !", "zh", "你好，世界！"),
    ],
)
def test_detokenize_text_restores_normal_spacing(text, language, expected):
    assert detokenize_text(text, language) == expected


@pytest.mark.parametrize(
    ("edited", "expected"),
    [("The shop is not closed.", ["closed"]), ("The shop is open.", ["open"])],
)
def test_find_changed_spans_marks_a_new_word_or_the_one_after_a_deletion(edited, expected):
    spans = find_changed_spans("The shop is not open.", edited, CONTRADICTION)
    assert get_marked_texts(edited, spans) == expected


def test_lexicon_links_words_that_occur_together():
    pairs = [create_pair(f"a horse {index}", f"un caballo {index}") for index in range(3)]
    assert Lexicon(pairs, list).get_translations(("es", "en")) == {"caballo": "horse"}


def test_change_number_marks_both_sides_and_mirrors_the_control():
    pair = create_pair("The hall has 240 seats.", "La sala tiene 240 asientos.")
    edit = create_editor(pair).change_number(pair)
    [number] = get_marked_texts(*edit.edited)
    assert number != "240"
    assert get_marked_texts(pair.texts[1], edit.reverse_spans) == ["240"]
    assert edit.control == f"La sala tiene {number} asientos."


def test_swap_roles_exchanges_names_but_not_list_items():
    pair = create_pair("Lyon defeated Porto.", "Lyon venció a Porto.")
    edit = create_editor(pair).swap_roles(pair)
    assert (edit.edited.text, edit.control) == ("Porto defeated Lyon.", "Porto venció a Lyon.")
    pair = create_pair("Lyon and Porto won.", "Lyon y Porto ganaron.")
    assert create_editor(pair).swap_roles(pair) is None


def test_remove_negation_marks_the_other_text_s_negation():
    pair = create_pair("The door is not open.", "La puerta no está abierta.")
    edit = create_editor(pair).remove_negation(pair)
    assert (edit.edited.text, edit.control) == ("The door is open.", "La puerta está abierta.")
    assert get_marked_texts(pair.texts[1], edit.reverse_spans) == ["no "]


def test_drop_clause_marks_the_counterpart_clause():
    pair = create_pair("We left, heading for Oslo.", "Salimos, con rumbo a Oslo.")
    edit = create_editor(pair).drop_clause(pair)
    assert (edit.edited.text, edit.label, edit.reverse_label) == ("We left.", ENTAILMENT, NEUTRAL)
    assert get_marked_texts(pair.texts[1], edit.reverse_spans) == [" con rumbo a Oslo"]


@pytest.mark.parametrize("seed", range(10))
def test_create_sentence_examples_gives_spans_only_to_errors(seed):
    pair = create_pair("Lyon did not visit Porto, in 1990.", "Lyon no visitó Porto, en 1990.")
    editor = create_editor(pair, seed=seed)
    examples = list(create_sentence_examples(pair, editor, 4, random.Random(seed)))
    assert {example.label == ENTAILMENT for example in examples} == {True, False}
    for example in examples:
        assert (example.spans == ()) == (example.label == ENTAILMENT)
        assert all(get_marked_texts(example.hypothesis, example.spans or ()))


def test_label_tokens_ignores_a_token_s_leading_space():
    labels = label_tokens("is no good", [(0, 2), (2, 5), (5, 10)], [(3, 6, CONTRADICTION)])
    assert labels == [ENTAILMENT, CONTRADICTION, ENTAILMENT]
