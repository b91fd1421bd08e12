from pathlib import Path

import pytest

from xentail.documents import Document

MANUAL_DIRECTORY = Path(__file__).parent / "manual"


@pytest.fixture(scope="session")
def manual():
    """Return a function that loads a model-written manual and applies text replacements."""

    def load_manual(language, *replacements):
        text = (MANUAL_DIRECTORY / f"{language}.md").read_text("utf-8")
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        return Document.from_text(text, f"{language}.md", "markdown")

    return load_manual
