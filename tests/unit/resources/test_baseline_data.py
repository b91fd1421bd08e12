import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.loopback import MockResponse, run_mock_server
from xentail.engines.baselines import setup
from xentail.errors import SetupError
from xentail.resources import baseline_data
from xentail.resources.baseline_data import INFORMATION_CONTENT, WORDNET
from xentail.wordnet.index import get_index_directory, load_wordnet
from xentail.wordnet.similarity import SensePairs, path

# As in Princeton's release, "restrain" and "inhibit" are each other's hypernym.
TINY_WORDNET = {
    "data.noun": "  1 A licence.\n"
    "00000001 03 n 01 entity 0 000 | what there is\n"
    "00000002 05 n 01 dog 0 001 @ 00000001 n 0000 | a pet\n",
    "index.noun": "dog n 1 0 1 0 00000002\nentity n 1 0 1 0 00000001\n",
    "data.verb": "00612841 31 v 01 suppress 0 000 | put away\n"
    "02422663 41 v 01 restrain 0 001 @ 02423762 v 0000 01 + 08 00 | keep in check\n"
    "02423762 41 v 01 inhibit 0 001 @ 02422663 v 0000 01 + 08 00 | hold back\n",
    "index.verb": "inhibit v 1 0 1 0 02423762\nrestrain v 1 0 1 0 02422663\n"
    "suppress v 1 0 1 0 00612841\n",
    **dict.fromkeys(["data.adj", "index.adj", "data.adv", "index.adv"], ""),
}
TINY_COUNTS = "wnver::x\n1n 10 ROOT\n2n 5\n612841v 4 ROOT\n2422663v 1\n2423762v 2\n"


def write_archive(directory, name, archive_format, files):
    for member, content in files.items():
        (directory / name / member).parent.mkdir(parents=True, exist_ok=True)
        (directory / name / member).write_text(content)
    return Path(shutil.make_archive(directory / name, archive_format, directory / name))


@pytest.fixture
def nltk_data(tmp_path, monkeypatch):
    """Return the only NLTK search directory, with no dataset installed."""
    monkeypatch.setenv("XENTAIL_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(
        baseline_data, "_get_nltk_directories", lambda name: [tmp_path / "corpora" / name]
    )
    return tmp_path / "corpora"


@pytest.fixture
def served_datasets(tmp_path, nltk_data, monkeypatch):
    """Serve WordNet and its information content on loopback."""
    site = tmp_path / "site"
    archive_path = write_archive(
        site, "db", "gztar", {f"dict/{n}": c for n, c in TINY_WORDNET.items()}
    )
    write_archive(site, "ic", "zip", {"ic/ic-brown.dat": TINY_COUNTS, "ic/ic-bnc.dat": ""})
    digest = hashlib.sha256(archive_path.read_bytes()).hexdigest()

    def handle_request(request):
        file = site / request.path.lstrip("/")
        return MockResponse(200, file.read_bytes()) if file.exists() else MockResponse(404)

    with run_mock_server(handle_request) as base:
        datasets = (
            replace(WORDNET, url=f"{base}/db.tar.gz", sha256=digest),
            replace(INFORMATION_CONTENT, url=f"{base}/ic.zip"),
        )
        monkeypatch.setattr(setup, "DATASETS", datasets)
        yield datasets


def test_install_baseline_data_downloads_and_indexes_wordnet(served_datasets):
    assert (
        setup.get_baseline_setup_error()
        == "WordNet 3.0 is not installed. Run: xentail setup --papers"
    )
    setup.install_baseline_data()
    assert setup.get_baseline_setup_error() is None
    assert [file.name for file in INFORMATION_CONTENT.require_directory().iterdir()] == [
        "ic-brown.dat"
    ]
    wordnet = load_wordnet()
    pairs = SensePairs(wordnet, wordnet.synset("restrain.v.01"), wordnet.synset("suppress.v.01"))
    assert path(pairs) == 1 / 3


def test_ensure_downloaded_installs_nothing_on_error(served_datasets):
    wordnet, counts = served_datasets
    for dataset, message in (
        (replace(wordnet, sha256="0" * 64), "not the expected file"),
        (replace(wordnet, url=f"{wordnet.url}.absent"), "404"),
        (replace(wordnet, url=counts.url, sha256=None), "has no data.noun"),
    ):
        with pytest.raises(SetupError, match=message):
            dataset.ensure_downloaded()
        assert WORDNET.find_directory() is None


def test_find_directory_accepts_zipped_or_extracted_corpus(nltk_data):
    write_archive(nltk_data, "wordnet", "zip", {f"wordnet/{n}": c for n, c in TINY_WORDNET.items()})
    shutil.rmtree(nltk_data / "wordnet")
    write_archive(nltk_data, "wordnet_ic", "zip", {"ic-brown.dat": TINY_COUNTS})
    assert INFORMATION_CONTENT.find_directory() == nltk_data / "wordnet_ic"
    assert load_wordnet().get_senses("dog", "n") == (1,)


def test_load_wordnet_rejects_mismatched_counts(nltk_data):
    write_archive(nltk_data, "wordnet", "zip", TINY_WORDNET)
    write_archive(nltk_data, "wordnet_ic", "zip", {"ic-brown.dat": TINY_COUNTS + "3n 1\n"})
    with pytest.raises(SetupError, match="offsets differ"):
        load_wordnet()
    assert not get_index_directory().exists()


def test_load_wordnet_reports_corrupt_index(nltk_data):
    get_index_directory().mkdir(parents=True)
    (get_index_directory() / "entries.npy").write_bytes(b"\x93NUMPY")
    with pytest.raises(SetupError, match=r"corrupt.*Delete it"):
        load_wordnet()
