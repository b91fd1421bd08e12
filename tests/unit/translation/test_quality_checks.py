import pytest

from xentail.translation.quality_checks import compute_quality_flags

LONG_SENTENCE = "El museo cerró ayer porque el tejado necesitaba una reparación urgente."


@pytest.mark.parametrize(
    ("sentence", "translation", "flags"),
    [
        (LONG_SENTENCE, "The museum closed yesterday because its roof needed urgent repair.", ()),
        (LONG_SENTENCE, " . ", ("empty",)),
        (LONG_SENTENCE, "The museum closed", ("cut_off",)),
        (LONG_SENTENCE, "The museum closed the roof, the roof, the roof, the roof.", ("looping",)),
        (LONG_SENTENCE, "博物馆昨天因屋顶急需维修而关闭。", ()),
        (LONG_SENTENCE, LONG_SENTENCE, ("untranslated",)),
        ("Sí.", "Yes, and this answer goes on for much longer than any translation.", ("looping",)),
        ("No, no, no, no, no, no.", "No, no, no, no, no, no, no.", ()),
        ("Real Madrid Club de Fútbol", "Real Madrid Club de Fútbol", ()),
        ("Costó 1.500,50 euros.", "It cost 1,500.50 euros.", ()),
        ("Costó 1.500 euros.", "It cost 1,600 euros.", ("numbers_changed",)),
    ],
    ids=[
        "valid",
        "empty",
        "truncated",
        "repetition_loop",
        "cjk_length",
        "copied",
        "too_long",
        "repetition_in_source",
        "copied_name",
        "localized_number",
        "changed_number",
    ],
)
def test_quality_flags_match_translation_defect(sentence, translation, flags):
    assert compute_quality_flags(sentence, translation, "es", "en") == flags
