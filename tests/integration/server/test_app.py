import json

import pytest

import xentail
from xentail.documents import Document

SOURCE = "The museum opened in 1998. It is closed on Mondays."
ANSWER = "El museo abrió en 1998. El museo abre todos los lunes."


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("El gato duerme en el sofá desde el mediodía.", "An animal is asleep."),
        ("The bridge is 1,250 metres long.", "Il ponte è lungo 1.520 metri."),
        ("افتتحت المدينة مكتبة جديدة بجانب النهر.", "The mayor likes books."),
    ],
    ids=["spanish", "italian", "arabic"],
)
def test_judge_matches_library_with_default_engine(client, judge, text, hypothesis):
    response = client.post("/judge", json={"text": text, "hypothesis": hypothesis})
    assert response.json() == json.loads(json.dumps(judge.judge(text, hypothesis).to_dict()))


def test_check_matches_library_across_languages(client, judge):
    source, claims = Document.from_text(SOURCE, "source 1"), Document.from_text(ANSWER, "claims")
    expected = json.loads(json.dumps(xentail.check([source], claims, judge=judge).to_dict()))
    assert [claim["status"] for claim in expected["claims"]] == ["supported", "contradicted"]
    assert client.post("/check", json={"sources": SOURCE, "claims": ANSWER}).json() == expected
