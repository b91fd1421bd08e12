import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Agreement.
        ("John met Mary. She smiled at him.", "She=Mary him=John"),
        ("Mrs. Smith met the king. He thanked her.", "He=king her=Mrs. Smith"),
        ("The dogs chased the cat. It climbed a tree, and they barked.", "It=cat they=dogs"),
        ("The car hit a teacher. She was hurt.", "She=teacher"),
        ("John and Mary arrived. They were tired.", "They=John and Mary"),
        ("Microsoft said that its profits rose.", "its=Microsoft"),
        ("John said that I saw you.", ""),
        # Salience: subject, existential, head noun, adverbial, recency, parallel roles.
        ("The truck hit the wall. It was old.", "It=truck"),
        ("There is a book on the table. It is red.", "It=book"),
        ("We sold the engine of the car. It was old.", "It=engine"),
        ("In the garden, we found a ball. It was wet.", "It=ball"),
        ("The truck stopped. We saw a bridge. It was old.", "It=bridge"),
        (
            "John found a red car at the market. He showed it to Bob. He bought it.",
            "He=John it=red car He=John it=red car",
        ),
        # The syntactic filter.
        ("John saw him.", ""),
        ("The woman sat near her.", ""),
        ("He believes that the man is amusing.", ""),
        ("John's portrait of him is ugly.", ""),
        ("His portrait of John is ugly.", ""),
        ("Bill arrived. John wanted to see him.", "him=Bill"),
        ("John said that he saw him.", "he=John"),
        # Reflexives.
        ("John saw himself in the mirror.", "himself=John"),
        ("John asked Bill to help himself.", "himself=Bill"),
        ("The boys told stories about themselves.", "themselves=boys"),
        ("The man who hurt himself lost his dog.", "himself=man his=man"),
        # Cataphora, which ranks below a preceding noun.
        ("When she arrived, Mary opened the door.", "she=Mary"),
        ("Susan left. When she returned, Mary opened the door.", "she=Susan"),
    ],
)
def test_resolve_pronouns_selects_expected_antecedents(prepare_text, text, expected):
    assert " ".join(map("=".join, prepare_text(text).pronouns)) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "It is likely that prices will rise.",
        "It is important to win.",
        "It seems that prices rose.",
        "It is believed that banks knew.",
        "It is time to go.",
        "It was raining.",
        "The law makes it hard to win.",
    ],
)
def test_resolve_pronouns_skips_pleonastic_it(prepare_text, sentence):
    assert prepare_text(f"The plan failed. {sentence}").pronouns == []


@pytest.mark.parametrize("sentence", ["It was important.", "It seems old.", "It is ready to go."])
def test_resolve_pronouns_resolves_referential_it(prepare_text, sentence):
    assert prepare_text(f"The train arrived. {sentence}").pronouns == [("It", "train")]


def test_prepare_substitutes_antecedents_and_removes_stop_words(prepare_text):
    preprocessed = prepare_text("Mary Smith bought a red car.\n\nShe   loves it.")
    assert (
        " ".join(word.text for word in preprocessed.words)
        == "Mary Smith bought red car Mary Smith loves red car"
    )
    assert [" ".join(word.text for word in chunk) for chunk in preprocessed.chunks] == [
        "Mary Smith",
        "red car",
    ] * 2
