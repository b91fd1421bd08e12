import pytest

from xentail.text.names import find_names, match_names


def get_unmatched_names(premise, hypothesis):
    return [
        (match.name.text, match.premise_name and match.premise_name.text)
        for match in match_names(premise, hypothesis)
        if not match.is_matched and (match.premise_name or not match.name.is_sentence_initial)
    ]


def test_find_names_flags_sentence_initial_words():
    names = find_names("Ana vio a Luis. Ese gato, no.")
    assert [(name.text, name.is_sentence_initial) for name in names] == [
        ("Ana", True),
        ("Luis", False),
        ("Ese", True),
    ]


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("It was written by Helen Marwick.", "Доклад написала Хелен Марвик."),
        ("We met Regina Schueller.", "Vimos a Regina Shueller."),
        ("They live in São Paulo.", "They live in Sao Paulo."),
        ("The central bank met.", "The Central Bank met."),
    ],
)
def test_match_names_accepts_spelling_variant(text, hypothesis):
    assert get_unmatched_names(text, hypothesis) == []


def test_match_names_pairs_substituted_name():
    assert get_unmatched_names("We saw Anna Keller.", "Vimos a Ruth Keller.") == [("Ruth", "Anna")]
    assert get_unmatched_names("It went to Talvera.", "Fue para Talmont.") == [
        ("Talmont", "Talvera")
    ]
    assert get_unmatched_names("It went to Talvera.", "Fue para Orbis.") == [("Orbis", None)]
