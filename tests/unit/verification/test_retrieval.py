from xentail.verification.retrieval import extract_stems


def test_extract_stems_matches_across_scripts_and_inflections():
    assert extract_stems("Владимира ٢٠٢٠") == extract_stems("Vladimir, 2020") == {"vladim", "2020"}
