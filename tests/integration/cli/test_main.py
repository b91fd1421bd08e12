"""The imports, network access and failure modes of the command as a process."""

import json
import os
import socket
import subprocess
import sys

from tests.loopback import MockResponse, run_mock_server
from xentail.cli import COMMANDS

PAIR = "El gato duerme en el sofá.", "An animal is asleep."
SLOW_IMPORTS = "numpy openvino onnx rich httpx babel spacy ray fastapi ctranslate2 jinja2 torch"


def run_process(*arguments, setup_code="", stdout=subprocess.PIPE, **environment):
    program = f"import sys, os, atexit\n{setup_code}\nfrom xentail.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *arguments],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **environment},
    )


def assert_error_line(result, message):
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert message in result.stderr.splitlines()[-1]


def test_help_lists_commands_without_slow_imports():
    report = f"atexit.register(lambda: print(set({SLOW_IMPORTS!r}.split()) & set(sys.modules)))"
    result = run_process("--help", setup_code=report)
    assert all(f"  {name} " in result.stdout for name in COMMANDS)
    assert result.stdout.splitlines()[-1] == "set()"


def test_judge_uses_no_network_after_setup(judge):
    judge.judge(*PAIR)
    guard = """
network_events = ("socket.connect", "socket.getaddrinfo", "socket.sendto")
sys.addaudithook(lambda event, _: event in network_events and os._exit(77))
atexit.register(lambda: {"openvino_telemetry", "torch"} & set(sys.modules) and os._exit(78))
"""
    result = run_process("judge", *PAIR, "--json", "--no-cache", setup_code=guard)
    assert result.returncode == 0, result.stderr
    verdict = json.loads(result.stdout)
    assert (verdict["label"], verdict["text_lang"]) == ("entailment", "es")


def test_judge_reports_unreachable_hub(tmp_path):
    with socket.socket() as unconnected_socket:
        unconnected_socket.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{unconnected_socket.getsockname()[1]}"}
        directories = {"XENTAIL_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
        result = run_process("judge", *PAIR, "--engine", "direct", **hub, **directories)
    assert_error_line(result, "could not be downloaded")


def test_judge_reports_truncated_download(tmp_path):
    name, commit = "model.safetensors", "a" * 40

    def handle_request(request):
        if "/tree/" in request.path:
            return MockResponse(200, [{"type": "file", "path": name, "size": 1000, "oid": commit}])
        if request.path.startswith("/api/"):
            return MockResponse(
                200, {"id": "a/b", "sha": commit, "siblings": [{"rfilename": name}]}
            )
        return MockResponse(
            200, b"", {"Content-Length": 1000, "ETag": "x", "X-Repo-Commit": commit}
        )

    directories = {"XENTAIL_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
    with run_mock_server(handle_request) as url:
        result = run_process("judge", *PAIR, "--engine", "direct", HF_ENDPOINT=url, **directories)
    assert_error_line(result, "expected 1000")
    assert len(result.stderr.splitlines()) == 2  # the download notice and the error
    assert not [*tmp_path.rglob(name), *tmp_path.rglob("manifest.json")]


def test_judge_reports_unwritable_home(tmp_path):
    (tmp_path / "file").touch()
    result = run_process("judge", *PAIR, "--engine", "direct", XENTAIL_HOME=str(tmp_path / "file"))
    assert_error_line(result, "XENTAIL_HOME")


def test_command_reports_full_disk():
    with open("/dev/full", "w") as full_device:  # noqa: PTH123
        assert_error_line(
            run_process("judge", *PAIR, "--engine", "direct", stdout=full_device), "No space left"
        )
        assert_error_line(run_process("--help", stdout=full_device), "No space left")


def test_judge_reports_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    result = run_process("judge", *PAIR, "--engine", "direct", stdout=writer)
    os.close(writer)
    assert_error_line(result, "closed")


def test_setup_lists_installed_components(run):
    status = json.loads(run("setup", "--json").stdout)
    assert len(status["models"]) == 4
    assert ("it", "en") in {(route["source"], route["target"]) for route in status["translators"]}
    assert status["papers"]


def test_translate_escapes_characters_missing_from_locale():
    arguments = "translate", "猫 café", "--from", "en"
    assert run_process(*arguments, PYTHONIOENCODING="koi8-r").stdout == "\\u732b caf\\xe9\n"
    as_json = run_process(*arguments, "--json", PYTHONIOENCODING="koi8-r").stdout
    assert json.loads(as_json)["text"] == "猫 café"


def test_judge_rejects_nli_model_for_fused_engine(run):
    result = run("judge", *PAIR, "--engine", "fused", "--nli-model", "x")
    assert result.exit_code == 2
    assert "direct" in result.stderr


def test_judge_escapes_control_characters_in_translation(run):
    result = run("judge", "El gato negro \x1b[2J duerme en el sofá.", PAIR[1], "--no-cache")
    assert result.stdout.startswith("entailment")
    assert "\x1b" not in result.stdout
