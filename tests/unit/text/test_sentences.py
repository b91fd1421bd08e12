import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.text.sentences import split_sentences


def get_sentence_texts(text, language=None):
    return [sentence.text for sentence in split_sentences(text, language)]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. Smith paid $3.50 in the U.S. last year.", "Was it much?", "No!"]),
        ("en", ['She said "Stop. Now." and left.', "We stayed."]),
        ("es", ["El Sr. García llegó.", "¿Cuándo?", "¡Ayer!"]),
        ("de", ["Er kam am 3. Mai an.", "Sie feiern den 50. Geburtstag."]),
        ("ru", ["Он пришёл.", "Она ушла."]),
        ("ar", ["هل نام القط؟", "نعم نام."]),
        ("hi", ["बिल्ली सो रही है।", "कुत्ता जाग रहा है।"]),
        ("ur", ["بلی سو رہی ہے۔", "کتا جاگ رہا ہے۔"]),
        # An abbreviation before a lowercase letter does not end a sentence.
        ("it", ["Un faro del 280 a.C. alto cento metri.", "Bello."]),
        ("it", ["La Solvane Inc. ha venduto tutto.", "Poi basta."]),
        ("fr", ["Né en 50 av. J.-C. à Rome.", "Il partit."]),
        ("ru", ["Компания Solvane Inc. продала завод.", "Всё."]),
        ("en", ["hello there.", "how are you"]),
        ("en", ["Take vitamin C.", "It helps."]),
    ],
)
def test_split_sentences_splits_at_punctuation(language, sentences):
    assert get_sentence_texts(" ".join(sentences), language) == sentences


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Sein 3. Roman erschien.", "Er kam auf 4. Position an."]),
        (None, ["Unser 5. Treffen war kurz.", "Es regnete."]),
        ("en", ["Unser 5. Treffen war kurz."]),
        ("de", ["Mahlers 6. Sinfonie ist lang.", "Der 1. FC Köln spielt."]),
        ("de", ["Es waren 12.", "Das reicht."]),
        ("de", ["Lies Seite 12.", "Maria kam 1990.", "Peter auch."]),
        ("de", ["Sie wurde 2.", "Danach ging sie."]),
        ("da", ["Han faldt i den 2. Verdenskrig.", "Hun er 12.", "Det er sandt."]),
        ("hu", ["A 3. Magyar hadsereg jött.", "Ez 2020. január 3. után volt."]),
        ("tr", ["Bu 3. kez oldu.", "2. Dünya Savaşı bitti."]),
        ("pl", ["Zajął 2. miejsce.", "Było to w 1990.", "Potem nic."]),
        ("en", ["She is 12.", "Paul is older."]),
    ],
)
def test_split_sentences_distinguishes_ordinals_from_sentence_ends(language, sentences):
    assert get_sentence_texts(" ".join(sentences), language) == sentences


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Okafor et al. [2019] counted birds.", "Ruiz et al. (2020) did too."]),
        ("en", ["Okafor et al. [3], however, disagree.", "See Ruiz et al. [4].", "It helps."]),
        ("es", ["Ruiz y col. [2019] contaron aves.", "Nadie más."]),
        ("ru", ["Орлов и др. [2019] считали птиц.", "Это всё."]),
        ("en", ["It opened. [2]", "Then it closed."]),
        ("en", ["Only @/./+/-/_ are valid.", "Call ./run or ../build first."]),
        ("en", ["It needs .NET to run.", "I prefer C#.", "It is fast."]),
        ("de", ["Variable $?, Wert: der Status.", "Nutze ls ., dann cd."]),
        ("en", ["A.2. Ferry routes"]),
        ("ja", ["船は — 雪の日でさえ! — かならず出ます。"]),
        ("ru", ["Стой! — крикнул он.", "Она ушла."]),
        ("zh", ['用 "." 表示当前目录。']),
        ("zh", ['在 "Keep old files?" 对话框中选择是。']),
        ("ja", ['最後に ":wq!" と入力します。']),
        ("en", ['Type "?"', "The help opens."]),
    ],
)
def test_split_sentences_continues_through_citations_and_symbols(language, sentences):
    assert get_sentence_texts(" ".join(sentences), language) == sentences


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("ja", ["窓を開けます。", "close() で閉じます！", "3 回です。", ".env を読みます。"]),
        ("zh", ["安装完成了吗？", "pip 会提示。"]),
        (None, ["「はい。ok です。」と言った。", "run() を呼びます。"]),
        ("hi", ["काम पूरा हुआ।", "reset() चलाएँ।"]),
    ],
)
def test_split_sentences_splits_at_terminator_before_inline_code(language, sentences):
    assert get_sentence_texts("".join(sentences), language) == sentences


@pytest.mark.parametrize("language", ["ja", None])
def test_split_sentences_splits_unspaced_script(language):
    sentences = ["猫が寝ている。", "「はい。」と言った。", "本当ですか？"]
    assert get_sentence_texts("".join(sentences), language) == sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_split_sentences_splits_by_layout_and_numbers_lines(line_end):
    text = line_end.join(["# Title", "", "Take these:", "- a coat", "- boots", "1. Go out. Walk."])
    assert [(sentence.line, sentence.text) for sentence in split_sentences(text)] == [
        (1, "# Title"),
        (3, "Take these:"),
        (4, "- a coat"),
        (5, "- boots"),
        (6, "1. Go out."),
        (6, "Walk."),
    ]


@pytest.mark.parametrize("width", [20, 33, 47, 72])
def test_split_sentences_ignores_hard_wraps(width):
    sentences = [
        "The bridge between Copenhagen and Malmö opened in July 2000 after five years of work.",
        "Queen Margrethe and King Carl Gustaf met in the middle.",
    ]
    wrapped = textwrap.fill(" ".join(sentences), width)
    assert [" ".join(text.split()) for text in get_sentence_texts(wrapped)] == sentences


def test_split_sentences_splits_text_longer_than_window():
    sentences = [f"Parcel {number} has arrived." for number in range(1000)]
    assert get_sentence_texts(" ".join(sentences)) == sentences


FRAGMENTS = [
    *'.!?。"«»()-#|1Aé猫😀',
    " ",
    "  ",
    "\n",
    "\r\n",
    "\t",
    "\u2028",
    "\x1c",
    "Dr.",
    "word",
]


@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.characters(exclude_categories=())).map("".join),
    st.sampled_from([None, "es", "de", "ja", "xx"]),
)
def test_split_sentences_covers_any_text_in_order(text, language):
    end = 0
    for sentence in split_sentences(text, language):
        assert sentence.text == text[sentence.start : sentence.end] == sentence.text.strip() != ""
        assert sentence.start >= end
        assert not text[end : sentence.start].strip()
        before = text[: sentence.start].replace("\r\n", "\n").replace("\r", "\n")
        assert sentence.line == before.count("\n") + 1
        end = sentence.end
    assert not text[end:].strip()
