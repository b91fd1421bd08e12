"""Compares the translators with the `apertium` command and transformers' `generate`.

xentail is timed through `TranslationService`, with no cache and no repeated sentence, so its
times include sentence splitting and the quality checks.
"""

import json
import subprocess
from pathlib import Path
from statistics import median

from sacrebleu import corpus_chrf

from benchmarks import peers
from benchmarks.accuracy_sets import read_examples
from benchmarks.arguments import create_parser
from benchmarks.timing import TimedCall, time_call
from xentail.resources.hardware import RuntimeConfig, count_usable_cores
from xentail.text.sentences import split_sentences
from xentail.translation import TranslationService

NEURAL_MODEL = "google/flan-t5-base"
NEURAL_PAIR_COUNT = 120
LATENCY_SAMPLE_COUNT = 50
# Source language -> (corpus path, shell pipeline into English).
APERTIUM_CASES = {
    "es": ("esxnli/es.tsv", "apertium -u spa-eng"),
    "it": ("rte3-it/RTE3-ITA-test-set-GS.xml", "apertium -u ita-spa | apertium -u spa-eng"),
}


def read_texts(path: Path, max_pairs: int | None = None) -> list[str]:
    pairs = [example.pair for example in read_examples(path)[:max_pairs]]
    return [text for pair in pairs for text in (pair.text, pair.hypothesis)]


def extract_sentences(text: str, language: str) -> list[str]:
    return [" ".join(sentence.text.split()) for sentence in split_sentences(text, language)]


def benchmark_apertium(data_directory: Path) -> None:
    """Both throughputs include the startup of Apertium's processes."""
    for language, (corpus_path, command) in APERTIUM_CASES.items():
        texts = read_texts(data_directory / corpus_path)
        sentences = list(
            dict.fromkeys(
                sentence for text in texts for sentence in extract_sentences(text, language)
            )
        )
        stdin = "\n\n".join(sentences).encode()
        durations, peer_durations = [], []
        for _ in range(3):
            peer_run = time_call(subprocess.check_output, command, input=stdin, shell=True)
            peer_durations.append(peer_run.seconds)
            service = TranslationService("apertium", cache=False)
            durations.append(time_call(service.translate, sentences, language).seconds)
        service = TranslationService("apertium", cache=False)
        service.translate(texts[-200:], language)
        pairs = [texts[start : start + 2] for start in range(0, 12 * LATENCY_SAMPLE_COUNT, 12)]
        latency = median(time_call(service.translate, pair, language).seconds for pair in pairs)
        speed, peer_speed = len(sentences) / min(durations), len(sentences) / min(peer_durations)
        print(
            f"apertium {language}-en, {len(sentences)} sentences: {speed:.0f}/s against "
            f"{peer_speed:.0f}/s piped ({speed / peer_speed:.0%}); "
            f"one pair after warm-up: {1000 * latency:.1f} ms"
        )


def run_generate_peer(sentences: list[str], thread_count: int) -> TimedCall[list[str]]:
    job = {
        "model": NEURAL_MODEL,
        "prompt": "Translate from German to English: ",
        "threads": thread_count,
        "sentences": sentences,
    }
    command = [peers.ensure_peer_interpreter(), "-P", Path(__file__).with_name("generate_peer.py")]
    return TimedCall(**json.loads(subprocess.check_output(command, input=json.dumps(job).encode())))


def benchmark_neural(data_directory: Path, thread_count: int) -> None:
    """Translate German RTE-3 into English, with the English original as the reference."""
    german = read_texts(data_directory / "rte3-de/RTE3-DE-test-set-GS.xml", NEURAL_PAIR_COUNT)
    english = read_texts(data_directory / "rte3-en/RTE3-TEST-GOLD.xml", NEURAL_PAIR_COUNT)
    references = dict(zip(german, english, strict=True))
    sentence_groups = [extract_sentences(text, "de") for text in references]
    sentences = list(dict.fromkeys(sentence for group in sentence_groups for sentence in group))

    def print_result(name: str, texts: list[str], run: TimedCall) -> None:
        score = corpus_chrf(texts, [list(references.values())]).score
        speed = len(sentences) / run.seconds
        print(f"{name}: {speed:.1f} sentences/s ({run.cpu_seconds:.1f} s of CPU), chrF {score:.1f}")

    service = TranslationService(
        f"hub:{NEURAL_MODEL}", cache=False, runtime_config=RuntimeConfig(threads=thread_count)
    )
    service.translate(["Guten Morgen."], "de")
    run = time_call(service.translate, list(references), "de")
    texts = [translation.text for translation in run.result]
    print_result(f"xentail, {len(sentences)} sentences", texts, run)

    sentences.sort(key=len, reverse=True)  # Minimizes the peer's padding.
    peer_run = run_generate_peer(sentences, thread_count)
    translations = dict(zip(sentences, peer_run.result, strict=True))
    texts = [" ".join(translations[sentence] for sentence in group) for group in sentence_groups]
    print_result("generate", texts, peer_run)
    print(
        f"speedup: {peer_run.seconds / run.seconds:.1f} in wall-clock time, "
        f"{peer_run.cpu_seconds / run.cpu_seconds:.1f} in CPU time"
    )


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--only", choices=["apertium", "neural"])
    parser.add_argument("--threads", type=int, default=count_usable_cores())
    arguments = parser.parse_args()
    if arguments.only != "neural":
        benchmark_apertium(arguments.data_directory)
    if arguments.only != "apertium":
        benchmark_neural(arguments.data_directory, arguments.threads)


if __name__ == "__main__":
    main()
