#!/bin/sh
# Install the data that the baseline engines and their tests read into a Python environment:
# spaCy's English model, and NLTK's WordNet, information content and first names.
# Usage: scripts/install-paper-data.sh PYTHON
set -eu

python=${1:?specify the Python interpreter of an environment that has xentail and its papers extra}
corpora=$("$python" -c 'import sys; print(sys.prefix)')/nltk_data/corpora
packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

is_data_installed() {
    [ -f "$corpora/wordnet/data.noun" ] && [ -f "$corpora/wordnet_ic/ic-brown.dat" ] &&
        [ -f "$corpora/names/female.txt" ] && [ -d "$packages/en_core_web_sm" ]
}

# Both functions write the corpora to corpora/ and the model to en_core_web_sm/ in $temporary_directory.
download_from_conda_forge() {
    micromamba create --quiet --yes --no-deps --prefix "$temporary_directory/env" --channel conda-forge \
        'spacy-model-en_core_web_sm=3.8' nltk_data &&
        mv "$(find "$temporary_directory/env" -type d -path '*/nltk_data/corpora' | head -n 1)" \
            "$(find "$temporary_directory/env" -type d -name en_core_web_sm | head -n 1)" "$temporary_directory"
}

download_from_publishers() {
    "$python" - "$temporary_directory" <<'PYTHON'
import sys
from pathlib import Path

from xentail.resources.downloads import download_file, extract_archive
from xentail.resources.baseline_data import NLTK_CORPORA_URL, SPACY_MODEL

temporary_directory = Path(sys.argv[1])
for name in "wordnet", "wordnet_ic", "names":
    extract_archive(download_file(f"{NLTK_CORPORA_URL}/{name}.zip", temporary_directory / f"{name}.zip"), temporary_directory / "corpora")
extract_archive(download_file(SPACY_MODEL.url, temporary_directory / "model.whl", SPACY_MODEL.sha256), temporary_directory)
PYTHON
}

if ! is_data_installed; then
    mkdir -p "$corpora"
    temporary_directory=$(mktemp -d "${corpora%/*}/download.XXXXXX")
    trap 'rm -rf "$temporary_directory"' EXIT
    if command -v micromamba >/dev/null; then download_from_conda_forge; else download_from_publishers; fi
    for name in wordnet wordnet_ic names; do
        rm -rf "${corpora:?}/$name"
        # Copy the files, because NLTK rejects the hard links that micromamba creates.
        cp -RL "$temporary_directory/corpora/$name" "$corpora"
    done
    chmod -R go-w "$corpora"  # NLTK rejects group- or world-writable files
    [ -d "$packages/en_core_web_sm" ] || mv "$temporary_directory/en_core_web_sm" "$packages"
fi

"$python" -c 'from xentail.engines.baselines.setup import install_baseline_data; install_baseline_data()'
