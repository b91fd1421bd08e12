import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from xentail.resources.storage import get_cache_directory

SECRET = "Zarzaparrilla"


def test_serve_drains_requests_on_sigterm_without_storing_text(judge, tmp_path):
    judge.judge("The models are built.", "The models are built.")
    start_time = time.time()
    command = [sys.executable, "-m", "xentail", "serve", "--port", "0"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment, cwd=tmp_path
    ) as process:
        try:
            url = process.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert process.stderr.readline() == "Ready\n"
            text = f"El señor {SECRET} vende {{}} libros en la plaza del pueblo."
            pairs = [{"text": text.format(n), "hypothesis": "A man sells."} for n in range(40)]
            with httpx.Client(base_url=url, timeout=300) as client, ThreadPoolExecutor() as pool:
                client.get(f"/health?text={SECRET}")
                client.post("/judge", json={"text": SECRET})
                response_future = pool.submit(client.post, "/batch", json={"pairs": pairs})
                while 'running_requests{lane="medium"} 1' not in client.get("/metrics").text:
                    assert not response_future.done()
                    time.sleep(0.01)
                process.send_signal(signal.SIGTERM)
                assert len(response_future.result().json()["verdicts"]) == 40
                assert process.wait(60) == 0
            assert SECRET not in process.stderr.read()
        finally:
            process.kill()
    for path in [*tmp_path.rglob("*"), *get_cache_directory().rglob("*")]:
        if path.is_file() and path.stat().st_mtime >= start_time:
            assert SECRET.encode() not in path.read_bytes()


def test_serve_exits_when_model_fails_to_load(run, tmp_path):
    result = run("serve", "--port", 0, "--nli-model", tmp_path)
    assert result.exit_code == 2
    assert "Traceback" not in result.stderr
    assert "Ready" not in result.stderr
