from tests.fakes import create_fake_judge
from xentail.cli.server_log import redact_log

SECRET = "Zarzaparrilla"


def test_log_keeps_missing_translator_warning(capsys):
    judge = create_fake_judge(translator="opus")
    with redact_log():
        judge.judge(f"{SECRET} kaj kato dormas.", "A cat sleeps.", text_lang="eo")
    log = capsys.readouterr().err
    assert "No translator is ready for Esperanto" in log
    assert SECRET not in log
