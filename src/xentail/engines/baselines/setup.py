"""Installation and status of the data that the baseline engines need."""

from xentail.errors import SetupError
from xentail.resources.baseline_data import DATASETS, require_papers_extra
from xentail.wordnet.index import load_wordnet


def install_baseline_data() -> None:
    """Download the datasets that are not installed, and build the WordNet index."""
    require_papers_extra()
    for dataset in DATASETS:
        dataset.ensure_downloaded()
    load_wordnet()


def get_baseline_setup_error() -> str | None:
    """Return a message that names a missing dependency, or None if all are installed."""
    try:
        require_papers_extra()
        for dataset in DATASETS:
            dataset.require_directory()
    except SetupError as error:
        return str(error)
    return None
