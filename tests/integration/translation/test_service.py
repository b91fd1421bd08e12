import json
import subprocess
import sys

import pytest

from tests.loopback import MockResponse
from tests.unit.translation.mock_services import MOCK_SERVICES, mock_translate
from xentail import Judge
from xentail.translation import TranslationService, cache
from xentail.translation.backends import remote


def test_judge_uses_direct_route_for_rejected_language(start_service):
    start_service("deepl")
    verdict = Judge(translator="deepl").judge("Die Katze schläft im Haus.", "Ein Tier schläft.")
    assert verdict.route == "direct"


def test_auto_sends_no_request_to_remote_service(start_service):
    servers = [start_service(name) for name in MOCK_SERVICES]
    assert not TranslationService().supports("sw")
    TranslationService().translate(["El gato duerme."], "es")
    assert not any(server.requests for server in servers)


def test_batch_resume_does_not_repeat_billed_requests(start_service, run, tmp_path):
    server = start_service("deepl")
    server.overrides = dict.fromkeys(
        range(2, 2 + remote.MAX_ATTEMPTS), lambda request: MockResponse(500)
    )
    rows = [{"text": f"Hay {n} gatos.", "hypothesis": f"Veo {n}."} for n in range(30)]
    input_path, output_path = tmp_path / "pairs.jsonl", tmp_path / "verdicts.jsonl"
    input_path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    command = ["batch", input_path, "-o", output_path, "--translator", "deepl"]
    command += ["--text-lang", "es", "--hypothesis-lang", "es"]

    failed_result = run(*command)
    assert failed_result.exit_code == 2
    assert "deepl returned HTTP 500" in failed_result.stderr.splitlines()[-1]
    assert run(*command, "--resume").exit_code == 0

    verdicts = list(map(json.loads, output_path.read_text().splitlines()))
    assert [verdict["translations"]["text"]["text"] for verdict in verdicts] == [
        mock_translate(row["text"]) for row in rows
    ]
    assert sorted(server.billed_texts) == sorted(text for row in rows for text in row.values())


def test_judge_warns_once_for_language_without_translator(caplog, monkeypatch):
    monkeypatch.setattr(
        "xentail.translation.backends.opus.OpusBackend.supports", lambda *arguments: False
    )
    judge = Judge(cache=False)
    for hypothesis in "Ein Tier schläft gerade.", "Die Katze ist wach.":
        verdict = judge.judge("Die Katze schläft auf dem Sofa.", hypothesis)
        assert (verdict.route, verdict.translations) == ("direct", {})
    assert caplog.text.count("`xentail setup de`") == 1


def test_disk_cache_supports_concurrent_processes(cache_directory):
    script = """
import sys
from xentail.translation.cache import DiskCache
disk = DiskCache()
for number in range(100):
    disk.put_entries({f"{sys.argv[1]}{number}".encode(): sys.argv[1], b"shared": "same"})
    assert disk.get_entries([b"shared"]) == {b"shared": "same"}
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    expected = {f"{name}{number}".encode(): name for name in "abc" for number in range(100)}
    assert cache.DiskCache().get_entries(expected) == expected


@pytest.mark.parametrize("name", MOCK_SERVICES)
def test_remote_backend_respects_limits_and_caches_results(start_service, name):
    service = start_service(name)
    texts = [f"Caja {number}." for number in range(12 if name == "chat" else 1100)]
    texts += [f"{number} {'猫😀' * 120}" for number in range(2 if name == "chat" else 250)]
    translations = TranslationService(name).translate(texts, "es")
    assert [translation.text for translation in translations] == list(map(mock_translate, texts))
    request_count = len(service.requests)
    translations = TranslationService(name).translate(texts, "es")
    assert [translation.text for translation in translations] == list(map(mock_translate, texts))
    assert len(service.requests) == request_count
    assert sorted(service.billed_texts) == sorted(texts)
