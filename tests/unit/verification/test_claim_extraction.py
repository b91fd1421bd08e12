import pytest

from xentail.verification.claim_extraction import strip_citations


def test_strip_citations_keeps_day_of_leading_date():
    assert strip_citations("3. Oktober ist **frei**.") == "3. Oktober ist frei."
    assert strip_citations("3. Montag ist frei.") == "Montag ist frei."


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("- According to the passages, it opened.", "it opened."),
        ("2. The document states that it opened.", "it opened."),
        ("1) Según el contexto, abrió en 1990.", "abrió en 1990."),
        ("• Laut dem Text ist es offen.", "ist es offen."),
        ("- According to the police, it opened.", "According to the police, it opened."),
    ],
)
def test_strip_citations_removes_source_attribution_after_list_marker(sentence, expected):
    assert strip_citations(sentence) == expected
