"""The data stage: all examples, in one file."""

import logging
from collections import Counter
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from xentail.errors import InputError
from xentail.training.adapter.data.answers import build_answer_examples
from xentail.training.adapter.data.context import BuildContext
from xentail.training.adapter.data.contrasts import build_contrast_examples
from xentail.training.adapter.data.nli_pairs import build_nli_examples
from xentail.training.adapter.data.projection import SpanTranslator
from xentail.training.adapter.data.synthetic import build_synthetic_examples
from xentail.training.adapter.data.translation_errors import build_translation_error_examples
from xentail.training.adapter.examples import Example
from xentail.training.adapter.recipe import DataSettings

logger = logging.getLogger(__name__)


def build_examples(
    corpora_directory: Path,
    pairs_directory: Path,
    cache_directory: Path,
    tokenizer_path: Path,
    settings: DataSettings,
) -> list[Example]:
    """Return the examples of every corpus, including those of held-out groups."""
    tokenizer = SentencePieceProcessor(model_file=str(tokenizer_path))
    context = BuildContext(
        corpora_directory,
        pairs_directory,
        settings,
        SpanTranslator(cache_directory),
        lambda text: tokenizer.encode(text, out_type=str),
    )
    examples: list[Example] = []
    try:
        for build in (
            build_nli_examples,
            build_translation_error_examples,
            build_synthetic_examples,
            build_answer_examples,
            build_contrast_examples,
        ):
            built = [e for e in build(context) if e.premise.strip() and e.hypothesis.strip()]
            logger.info(
                "%s: %s", build.__name__, dict(Counter(example.variant for example in built))
            )
            examples += built
    except FileNotFoundError as error:
        raise InputError(f"the corpus file {error.filename} does not exist") from error
    return examples
