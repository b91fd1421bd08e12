"""The stages of training. Each writes its result atomically, and is skipped if that exists.

PyTorch and the data builders are imported only by the stages that need them, so the data can be
built on one machine and the adapter trained on another.
"""

import hashlib
import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from xentail.errors import InputError
from xentail.resources.hub import fetch_model
from xentail.resources.storage import write_atomically
from xentail.runtime.architectures.deberta import DebertaSource
from xentail.runtime.architectures.deberta_checkpoint import CHECKPOINT_FILES
from xentail.runtime.model_cache import load_pinned_revisions
from xentail.training.adapter.encoding import EncodedDataset, encode_examples
from xentail.training.adapter.examples import read_examples, write_examples
from xentail.training.adapter.recipe import Recipe, load_recipe

logger = logging.getLogger(__name__)

DEFAULT_RUN = "default"


@dataclass(frozen=True)
class Pipeline:
    """The stages, configured by the command's options of the same names."""

    output_directory: Path
    corpora_directory: Path | None
    pairs_directory: Path
    recipe_path: Path
    model_directory: Path | None
    teacher_directory: Path | None
    use_teacher: bool
    use_fused_attention: bool
    max_minutes: float
    validation_size: int

    @property
    def examples_path(self) -> Path:
        """The path of the data stage's result."""
        return self.output_directory / "examples.jsonl.xz"

    def build_data(self) -> None:
        """Write the examples of all corpora."""
        if self.examples_path.exists():
            return
        if self.corpora_directory is None:
            raise InputError(f"{self.examples_path} does not exist, so --data is required")
        from xentail.training.adapter.data.build import build_examples

        examples = build_examples(
            self.corpora_directory,
            self.pairs_directory,
            self.output_directory / "apertium",
            self._ensure_tokenizer(self._get_model_directory, "tokenizer.model"),
            load_recipe(self.recipe_path).data,
        )
        with write_atomically(self.examples_path) as temporary_path:
            write_examples(examples, temporary_path)

    def encode_data(self) -> None:
        """Tokenize the examples."""
        path = self.output_directory / "encoded.npz"
        if not path.exists():
            arrays = encode_examples(
                read_examples(self.examples_path),
                self._ensure_tokenizer(self._get_model_directory, "tokenizer.model"),
                load_recipe(self.recipe_path).data.max_tokens,
            )
            logger.info(
                "Encoded %d examples, %d tokens", len(arrays["lengths"]), len(arrays["token_ids"])
            )
            with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays)

    def label_data(self) -> None:
        """Write the probabilities that the unadapted model and the teacher give the NLI pairs."""
        path = self.output_directory / "teacher.npz"
        if path.exists():
            return
        from xentail.training.adapter.prediction import load_model, predict_examples

        dataset = self._load_dataset()
        model = load_model(
            self._get_model_directory(), use_fused_attention=self.use_fused_attention
        )
        indices = np.flatnonzero(dataset.is_distilled & ~dataset.is_held_out)
        probabilities = predict_examples(model, dataset, indices).sequences
        use_teacher = self.use_teacher or self.teacher_directory is not None
        if use_teacher:
            # The English version's probabilities hold for every version of the pair.
            english = indices[(dataset.languages[indices] == "en").all(axis=1)]
            by_item = dict(zip(dataset.item_ids[english], self._run_teacher(english), strict=True))
            for index in indices:
                if (extra := by_item.get(dataset.item_ids[index])) is not None:
                    probabilities[index] = (probabilities[index] + extra) / 2
        logger.info("Labeled %d examples", len(indices))
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, probabilities=probabilities, used_teacher=use_teacher)

    def train_adapter(self, run: str) -> None:
        """Train with the variants that `run` names, joined by "+", and export the adapter."""
        path = self.output_directory / f"{run}.safetensors"
        if path.exists():
            return
        from xentail.training.adapter.lora import save_adapter
        from xentail.training.adapter.prediction import load_model
        from xentail.training.adapter.trainer import Trainer

        recipe = self.load_run_recipe(run)
        teacher = np.load(self.output_directory / "teacher.npz")
        model = load_model(
            self._get_model_directory(), use_fused_attention=self.use_fused_attention
        )
        trainer = Trainer(model, recipe.training, self.output_directory / f"{run}.state.pt")
        trainer.run_training(self._load_dataset(), teacher["probabilities"], 60 * self.max_minutes)
        metadata = self._describe_run(recipe) | {
            "used_teacher": json.dumps(bool(teacher["used_teacher"])),
            "progress": json.dumps(asdict(trainer.progress)),
        }
        with write_atomically(path) as temporary_path:
            save_adapter(model, temporary_path, recipe.training.strength, metadata)
        logger.info("Wrote %s after %s", path, trainer.progress)

    def validate_adapter(self, run: str) -> str:
        """Return the table that compares the exported adapter of `run` with the unadapted model."""
        from xentail.training.adapter import validation
        from xentail.training.adapter.lora import merge_adapter
        from xentail.training.adapter.prediction import load_model, predict_examples

        dataset, settings = self._load_dataset(), self.load_run_recipe(run).training
        sets = validation.select_validation_sets(dataset, settings, self.validation_size)
        all_indices = np.concatenate(list(sets.values()))
        model = load_model(
            self._get_model_directory(), use_fused_attention=self.use_fused_attention
        )
        unadapted = predict_examples(model, dataset, all_indices)
        merge_adapter(model, self.output_directory / f"{run}.safetensors")
        adapted = predict_examples(model, dataset, all_indices)
        report: dict[str, dict[str, validation.Metrics]] = {
            name: {
                "size": {"examples": len(indices)},
                "unadapted": validation.compute_metrics(dataset, indices, unadapted, unadapted),
                "adapted": validation.compute_metrics(dataset, indices, adapted, unadapted),
            }
            for name, indices in sets.items()
        }
        (self.output_directory / f"{run}.report.json").write_text(json.dumps(report, indent=1))
        return validation.format_report(report)

    def load_run_recipe(self, run: str) -> Recipe:
        """Return the recipe with the variants that `run` names."""
        return load_recipe(self.recipe_path, [] if run == DEFAULT_RUN else run.split("+"))

    def _describe_run(self, recipe: Recipe) -> dict[str, str]:
        return {
            "base_model": recipe.training.model,
            "base_revision": load_pinned_revisions().get(recipe.training.model, ""),
            "token_labels": "entailment,neutral,contradiction",
            "recipe": json.dumps(asdict(recipe)),
            "examples_sha256": hashlib.sha256(self.examples_path.read_bytes()).hexdigest(),
        }

    def _load_dataset(self) -> EncodedDataset:
        return EncodedDataset(dict(np.load(self.output_directory / "encoded.npz")))

    def _get_model_directory(self) -> Path:
        return self.model_directory or _fetch_checkpoint(
            load_recipe(self.recipe_path).training.model
        )

    def _get_teacher_directory(self) -> Path:
        name = load_recipe(self.recipe_path).training.teacher_model
        return self.teacher_directory or _fetch_checkpoint(name)

    def _ensure_tokenizer(self, get_directory: Callable[[], Path], name: str) -> Path:
        path = self.output_directory / name
        if not path.exists():
            with write_atomically(path) as temporary_path:
                DebertaSource(str(get_directory()), None).write_tokenizer(temporary_path)
        return path

    def _run_teacher(self, indices: np.ndarray) -> np.ndarray:
        from xentail.training.adapter.prediction import load_model, predict_examples

        examples = read_examples(self.examples_path)
        arrays = encode_examples(
            [examples[index] for index in indices],
            self._ensure_tokenizer(self._get_teacher_directory, "teacher-tokenizer.model"),
            load_recipe(self.recipe_path).data.max_tokens,
        )
        model = load_model(
            self._get_teacher_directory(), use_fused_attention=self.use_fused_attention
        )
        return predict_examples(model, EncodedDataset(arrays), np.arange(len(indices))).sequences


def _fetch_checkpoint(name: str) -> Path:
    return fetch_model(name, CHECKPOINT_FILES, load_pinned_revisions().get(name))
