from xentail.text.tokenization import tokenize_words


def test_tokenize_words_folds_case_and_keeps_combining_marks():
    assert tokenize_words("Él dijo: STRAßE, कंपनी ２０") == ["él", "dijo", "strasse", "कंपनी", "20"]


def test_tokenize_words_returns_bigrams_for_unspaced_script():
    assert tokenize_words("工厂有48人") == ["工厂", "厂有", "48", "人"]
