"""Word tokenization for any script."""

import unicodedata

import regex

# Scripts that are written without spaces between words.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"

_WORD_RUN = regex.compile(
    rf"([[{UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{M}}]]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]+)",
    regex.V1,
)


def tokenize_words(text: str) -> list[str]:
    """Return the words and numbers of `text` in order, NFKC-normalized and case-folded.

    A run in a script without spaces is split into overlapping character bigrams.
    """
    tokens: list[str] = []
    for unspaced_run, word in _WORD_RUN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            tokens.append(word)
        else:
            tokens += [unspaced_run[i : i + 2] for i in range(max(1, len(unspaced_run) - 1))]
    return tokens
