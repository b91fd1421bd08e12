"""The base class of HTTP backends: configuration, request limits and retries."""

import json
import logging
import os
import re
import time
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, override

import httpx
import tenacity

from xentail.errors import InputError, SetupError, TranslationError
from xentail.resources.batching import iterate_batches
from xentail.translation.protocol import Backend, BackendOptions, UnsupportedLanguageError

logger = logging.getLogger(__name__)

# The backoff doubles, so a throttled request is retried for over a minute, the usual quota period.
INITIAL_BACKOFF_SECONDS = 1.0
MAX_ATTEMPTS = 4
MAX_THROTTLED_ATTEMPTS = 7
MAX_RETRY_AFTER_SECONDS = 120
MAX_RESPONSE_BYTES = 10_000_000

_LOOPBACK_HOST = re.compile(r"localhost|127(\.\d+){3}|::1")


@dataclass(frozen=True)
class Request:
    """A POST request with a JSON `body`. `path` is relative to the backend's base URL."""

    path: str
    body: Any
    headers: dict[str, str]
    query: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ErrorResponse:
    """A response with a non-2xx status. `details` is the error object in its JSON body."""

    status: int
    message: str
    details: dict[str, Any]


class RetryableError(TranslationError):
    """A transient error. The request is retried after at least `retry_after` seconds."""

    def __init__(
        self, message: str, max_attempts: int = MAX_ATTEMPTS, retry_after: float = 0
    ) -> None:
        super().__init__(message)
        self.max_attempts = max_attempts
        self.retry_after = retry_after


class RemoteBackend(Backend):
    """A JSON-over-HTTP service, configured by `XENTAIL_<NAME>_KEY` and `XENTAIL_<NAME>_URL`.

    Subclasses implement `build_request` and `parse_response`, and override the `is_*` methods
    to classify their service's errors.

    Attributes:
        max_batch_characters: The maximum number of UTF-16 code units in one request.
        requires_key: Whether a missing API key is an error.
        default_timeout_seconds: The timeout unless `XENTAIL_TRANSLATOR_TIMEOUT` is set.
    """

    max_batch_characters: int
    requires_key = True
    default_timeout_seconds = 30.0

    def __init__(self, options: BackendOptions) -> None:
        self.api_key = self.read_setting("KEY", required=self.requires_key)
        # httpx would include a malformed header, and so the key, in its error message.
        if not re.fullmatch("[!-~]*", self.api_key):
            raise SetupError(
                f"{self._get_variable_name('KEY')} must contain only visible ASCII characters"
            )
        default_url = self.get_default_url()
        url = self.read_setting("URL", required=not default_url) or default_url
        self.base_url = _parse_url(url, self._get_variable_name("URL"))
        self._timeout = _read_timeout(self.default_timeout_seconds)
        # Text for a loopback server must not leave the machine through a proxy.
        is_loopback = _LOOPBACK_HOST.fullmatch(self.base_url.host)
        self._client = httpx.Client(timeout=self._timeout, trust_env=not is_loopback)

    @abstractmethod
    def build_request(self, sentences: Sequence[str], source: str, target: str) -> Request:
        """Return the request that translates one batch."""

    @abstractmethod
    def parse_response(self, body: Any) -> list[str]:
        """Return the translations in the decoded JSON `body` of a successful response."""

    def get_default_url(self) -> str:
        """Return the service's base URL, or "" if the user must set one."""
        return ""

    def is_unsupported_language(self, response: ErrorResponse) -> bool:
        """Return whether the service rejected the language pair."""
        return False

    def is_throttled(self, response: ErrorResponse) -> bool:
        """Return whether a short-term rate limit was exceeded."""
        return response.status == 429

    def is_quota_exceeded(self, response: ErrorResponse) -> bool:
        """Return whether a long-term quota was exceeded, so that a retry would fail."""
        return False

    def is_invalid_key(self, response: ErrorResponse) -> bool:
        """Return whether the service rejected the API key."""
        return response.status in (401, 403)

    @override
    def get_signature(self) -> str:
        return f"{self.name}@{self.base_url.netloc.decode()}"

    @override
    def create_batches(self, sentences: Sequence[str]) -> Iterable[Sequence[str]]:
        return iterate_batches(
            sentences,
            max_count=self.batch_size,
            max_size=self.max_batch_characters,
            # Microsoft counts UTF-16 code units, the largest count of any service.
            get_size=lambda sentence: len(sentence.encode("utf-16-le")) // 2,
        )

    @override
    def translate(self, sentences: Sequence[str], source: str, target: str) -> Sequence[str]:
        jitter = tenacity.wait_random(0, INITIAL_BACKOFF_SECONDS / 2)
        backoff = tenacity.wait_exponential(INITIAL_BACKOFF_SECONDS) + jitter
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RetryableError),
            stop=lambda state: state.attempt_number >= _get_last_error(state).max_attempts,
            wait=lambda state: max(_get_last_error(state).retry_after, backoff(state)),
            before_sleep=lambda state: logger.info(
                "%s. Retrying in %.0f s", _get_last_error(state), state.upcoming_sleep
            ),
            reraise=True,
        )
        try:
            return retrying(self._request_translations, sentences, source, target)
        except RetryableError as error:
            raise TranslationError(f"{error}. Failed after {error.max_attempts} attempts") from None

    def create_error(self, response: ErrorResponse, retry_after: str) -> TranslationError:
        """Return the exception for `response`, given its `Retry-After` header or ""."""
        summary = f"HTTP {response.status}: {self.sanitize_message(response.message)}"
        if self.is_unsupported_language(response):
            return UnsupportedLanguageError(
                f"{self.name} does not support this language pair ({summary})"
            )
        if self.is_quota_exceeded(response):
            return TranslationError(f"{self.name} quota exceeded ({summary})")
        is_throttled = self.is_throttled(response)
        if is_throttled or response.status == 408 or response.status >= 500:
            delay = float(retry_after) if re.fullmatch(r"\d+(\.\d+)?", retry_after) else 0
            if delay > MAX_RETRY_AFTER_SECONDS:
                return TranslationError(
                    f"{self.name} sent a Retry-After of {delay:,.0f} s, "
                    f"over the limit of {MAX_RETRY_AFTER_SECONDS} s ({summary})"
                )
            max_attempts = MAX_THROTTLED_ATTEMPTS if is_throttled else MAX_ATTEMPTS
            return RetryableError(f"{self.name} returned {summary}", max_attempts, delay)
        if self.is_invalid_key(response):
            variable_name = self._get_variable_name("KEY")
            return TranslationError(f"{self.name} rejected {variable_name} ({summary})")
        return TranslationError(f"{self.name} rejected the request ({summary})")

    def sanitize_message(self, message: str) -> str:
        """Truncate a server's `message` to one line, and redact the key, which some echo."""
        if self.api_key:
            message = message.replace(self.api_key, "[key]")
        return "".join(filter(str.isprintable, " ".join(message.split())))[:200].rstrip(".")

    def read_setting(self, setting: str, *, required: bool = False) -> str:
        """Return the value of `XENTAIL_<NAME>_<setting>`, or "" if it is unset.

        Raises:
            SetupError: If the variable is `required` and unset.
        """
        variable_name = self._get_variable_name(setting)
        value = os.environ.get(variable_name, "").strip()
        if required and not value:
            raise SetupError(f"{self.name} requires the environment variable {variable_name}")
        return value

    def _get_variable_name(self, setting: str) -> str:
        return f"XENTAIL_{self.name.upper()}_{setting}"

    def _request_translations(
        self, sentences: Sequence[str], source: str, target: str
    ) -> list[str]:
        response, content = self._send_request(self.build_request(sentences, source, target))
        if not response.is_success:
            retry_after = response.headers.get("retry-after", "")
            raise self.create_error(_parse_error_response(response, content), retry_after)
        try:
            texts = self.parse_response(json.loads(content))
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise RetryableError(f"{self.name} returned invalid or unexpected JSON") from None
        if len(texts) != len(sentences) or not all(isinstance(text, str) for text in texts):
            raise RetryableError(f"{self.name} did not return one string for each sentence")
        return texts

    def _send_request(self, request: Request) -> tuple[httpx.Response, bytes]:
        url = self.base_url.copy_with(path=self.base_url.path.rstrip("/") + request.path)
        if request.query:
            url = url.copy_merge_params(request.query)
        deadline = time.monotonic() + self._timeout
        content = bytearray()
        try:
            with self._client.stream(
                "POST", url, json=request.body, headers=request.headers
            ) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_RESPONSE_BYTES:
                        raise TranslationError(
                            f"{self.name} returned over the limit of {MAX_RESPONSE_BYTES:,} bytes"
                        )
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException:
            raise RetryableError(f"{self.name} timed out after {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            cause = self.sanitize_message(str(error) or type(error).__name__)
            raise RetryableError(
                f"the connection to {self.get_signature()} failed: {cause}"
            ) from None
        return response, bytes(content)


def _get_last_error(state: tenacity.RetryCallState) -> RetryableError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, RetryableError)
    return error


def _parse_error_response(response: httpx.Response, content: bytes) -> ErrorResponse:
    try:
        body = json.loads(content)
        if isinstance(body, list):  # Gemini's OpenAI-compatible endpoint sends [{"error": ...}]
            body = body[0]
        details = body.get("error", body)
    except ValueError, AttributeError, IndexError, RecursionError:
        details = {}
    if not isinstance(details, dict):
        details = {"message": details}
    message = str(details.get("message") or response.reason_phrase)
    return ErrorResponse(response.status_code, message, details)


def _parse_url(text: str, variable_name: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(f"{variable_name} must be a URL that starts with http:// or https://")
    return url


def _read_timeout(default_seconds: float) -> float:
    value = os.environ.get("XENTAIL_TRANSLATOR_TIMEOUT")
    if value and not (re.fullmatch(r"\d{1,5}(\.\d+)?", value) and float(value)):
        raise InputError(
            f"XENTAIL_TRANSLATOR_TIMEOUT must be a positive number of seconds, not {value!r}"
        )
    return float(value or default_seconds)
