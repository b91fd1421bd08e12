import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.mark.parametrize("mode", GenerationMode)
@pytest.mark.parametrize("path", ["/judge", "/batch", "/check", "/diff", "/predict"])
def test_responses_conform_to_schema_for_generated_requests(client, path, mode):
    api = schemathesis.openapi.from_url(f"{client.base_url}/openapi.json")

    @given(api[path]["POST"].as_strategy(generation_mode=mode))
    @settings(max_examples=10, suppress_health_check=list(HealthCheck))
    def send_request(case):
        case.call_and_validate(checks=CHECKS, timeout=300)

    send_request()
