from xentail.corpus.annotation_sheets import read_sheet
from xentail.corpus.proposing import propose
from xentail.datatypes import Pair
from xentail.formats import Row

CASES = [
    ("The train leaves in the morning.", "El tren sale por la mañana.", "good"),
    ("The bridge is 1,250 metres long.", "El puente mide 1.250 metros.", "good"),
    ("The bridge is 1,250 metres long.", "El puente mide 1.520 metros.", "bad"),
    ("The shop is open.", "La tienda no está abierta.", "bad"),
    ("Marta bought a car and sold her house.", "Marta compró un coche.", "bad"),
    ("Marta bought a car.", "Marta compró un coche y vendió su casa.", "bad"),
    ("The train leaves in the morning.", "The train leaves in the morning.", "bad"),
    ("The children eat bread with cheese.", "Los niños comen pan with queso.", "regular"),
    (
        "The thirsty children were drinking water.",
        "Los thirsty niños were drinking agua.",
        "bad",
    ),
]


def test_propose_grades_by_bidirectional_entailment_and_checks(judge):
    rows = [
        Row(
            str(number),
            "",
            Pair("A text.", translation, "en", "es"),
            fields={"hypothesis_original": original, "hypothesis_original_lang": "en"},
        )
        for number, (original, translation, _) in enumerate(CASES)
    ]
    entries = propose(rows, judge)
    assert [entry.model_grade for entry in entries] == [grade for *_, grade in CASES]
    assert all(
        entry.grade is None and entry.model_reason.startswith("model-labelled: ")
        for entry in entries
    )


def test_grade_command_auto_preserves_human_grades(run, corpus_file, write_sheet_file):
    path = write_sheet_file("ana.csv", "b...")
    result = run("corpus", "grade", corpus_file, "--auto", "-o", path)
    assert "(model-labelled)" in result.stderr
    first_entry, *other_entries = read_sheet(path).entries
    assert (first_entry.grade, first_entry.model_grade) == ("bad", "good")
    assert all(entry.model_grade and not entry.grade for entry in other_entries)
