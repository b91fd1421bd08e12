import base64

import httpx

from tests.integration.server.stub_server import start_stub_server

SECRET = "Zarzaparrilla"


def test_log_omits_client_strings_from_every_channel():
    content = base64.b64encode(f"%PDF-{SECRET}".encode()).decode()
    upload = {"name": f"{SECRET}\nforged.pdf", "base64": content}
    with start_stub_server() as (process, port):
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            response = client.post("/judge", json={"text": SECRET, "hypothesis": "It rains."})
            assert response.status_code == 500
            assert client.post("/diff", json={"a": upload, "b": upload}).status_code == 422
            assert client.get(f"/{SECRET}", headers={"Upgrade": SECRET}).status_code == 404
        process.terminate()
        log = process.communicate(timeout=60)[0]
    assert process.returncode == 0
    assert SECRET[:5] not in log
    assert "A request failed with ValueError" in log
    assert "ERROR in leak_text" in log
    assert "Finishing the requests" in log
