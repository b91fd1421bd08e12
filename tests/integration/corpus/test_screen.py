import signal
from dataclasses import replace

import pytest

from xentail.corpus.annotation_sheets import read_sheet
from xentail.corpus.sides import with_text
from xentail.formats import write_pairs

LEFT, DOWN, ESCAPE, CLEAR_LINE = "\x1b[D", "\x1b[B", "\x1b", "\x15"


def read_grades(path):
    return [entry.grade for entry in read_sheet(path).entries]


@pytest.mark.parametrize("name", ["ana.csv", "ana.xlsx"])
def test_screen_resumes_after_sigkill(start_terminal, corpus_file, tmp_path, name):
    terminal = start_terminal("corpus", "grade", corpus_file, "-o", name).wait_for_text(
        "El gato está dormido."
    )
    terminal.send_keys("g", expected_text="2 of 4").send_keys(
        "cmuy literal\r", expected_text="comment muy literal"
    )
    terminal.send_keys("b", expected_text="3 of 4").process.send_signal(signal.SIGKILL)
    assert terminal.process.wait() == -signal.SIGKILL
    assert read_grades(tmp_path / name) == ["good", "bad", None, None]

    terminal = start_terminal("corpus", "grade", corpus_file, "-o", name).wait_for_text(
        "3 of 4 | 2 graded"
    )
    terminal.send_keys("e", expected_text="correction: La tienda cerca")
    terminal.send_keys(f"{CLEAR_LINE}=Cerró el domingo.\rr1", expected_text="all graded")
    terminal.send_keys("q", expected_text="4 graded by a person")
    assert terminal.process.wait() == 0
    entries = read_sheet(tmp_path / name).entries
    assert [entry.grade for entry in entries] == ["good", "bad", "regular", "good"]
    assert (entries[1].comment, entries[2].correction) == ("muy literal", "=Cerró el domingo.")


def test_screen_leaves_valid_sheet_when_killed_during_save(start_terminal, rows, tmp_path):
    write_pairs([replace(rows[0], id=str(n)) for n in range(600)], tmp_path / "many.jsonl")
    terminal = start_terminal("corpus", "grade", "many.jsonl", "-o", "ana.csv").wait_for_text(
        "1 of 600"
    )
    terminal.send_keys("ggg", expected_text="4 of 600").send_keys(
        "b" * 500, expected_text="4 of 600"
    )
    while (
        read_grades(tmp_path / "ana.csv").count("bad") < 5
    ):  # also checks that concurrent reads succeed
        assert terminal.process.poll() is None
    terminal.process.kill()
    terminal.process.wait()
    saved_grades = read_grades(tmp_path / "ana.csv")
    bad_count = saved_grades.count("bad")
    assert saved_grades == ["good"] * 3 + ["bad"] * bad_count + [None] * (597 - bad_count)
    assert bad_count >= 5


def test_screen_handles_proposals_navigation_and_paste(start_terminal, write_sheet_file):
    path = write_sheet_file("auto.csv", "RGGG")
    terminal = start_terminal("corpus", "grade", "-o", path.name).wait_for_text("proposed regular")
    terminal.send_keys("\x1b[200~grab\x1b[201~\r", expected_text="2 of 4 | 1 graded")
    terminal.send_keys(f"b{LEFT}", expected_text="your grade bad").send_keys(
        "u", expected_text="proposed good"
    )
    terminal.send_keys("cnever mind", expected_text="comment: never mind").send_keys(
        ESCAPE, expected_text="q quit"
    )
    terminal.send_keys("\x03", expected_text="1 graded by a person")
    entries = read_sheet(path).entries
    assert [entry.grade for entry in entries] == ["regular", None, None, None]
    assert [entry.model_grade for entry in entries] == ["regular", "good", "good", "good"]
    assert entries[1].comment == ""


def test_screen_scrolls_long_text_and_escapes_control_codes(start_terminal, rows, tmp_path):
    text = "\x1b]0;title\x07[bold]Hola[/] " + "palabra " * 60 + "final"
    write_pairs([with_text(rows[0], "hypothesis", text, "es")], tmp_path / "long.jsonl")
    terminal = start_terminal("corpus", "grade", "long.jsonl", "-o", "ana.csv", size=(10, 60))
    terminal.wait_for_text("[bold]Hola[/]").wait_for_text("more")
    assert "final" not in terminal.text
    terminal.send_keys(DOWN * 10, expected_text="final")
    assert terminal.screen.title == ""


def test_screen_exits_on_save_conflict(start_terminal, write_sheet_file):
    path = write_sheet_file("ana.csv", "....")
    terminal = start_terminal("corpus", "grade", "-o", path.name).wait_for_text("1 of 4")
    write_sheet_file("ana.csv", "...b")
    terminal.send_keys("g", expected_text="Error: another program changed")
    assert terminal.process.wait() == 2
    assert read_grades(path) == [None, None, None, "bad"]


def test_grade_command_suggests_blank_without_terminal(run, corpus_file, tmp_path):
    result = run("corpus", "grade", corpus_file, "-o", tmp_path / "ana.csv")
    assert result.exit_code == 2
    assert "--blank" in result.stderr
