"""The optimization loop, with a schedule that fits a time limit, and resumable state."""

import logging
import math
import time
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import torch

from xentail.errors import InputError
from xentail.resources.storage import write_atomically
from xentail.runtime.architectures.attention_torch import pack_sequences
from xentail.runtime.architectures.deberta_torch import DebertaClassifier
from xentail.training.adapter.encoding import EncodedDataset, plan_batches
from xentail.training.adapter.lora import attach_adapter
from xentail.training.adapter.losses import LOSS_NAMES, compute_losses, create_targets
from xentail.training.adapter.prediction import enable_autocast
from xentail.training.adapter.recipe import TrainingSettings

logger = logging.getLogger(__name__)

_LOG_INTERVAL_SECONDS = 15
_SAVE_INTERVAL_SECONDS = 60
_MAX_GRADIENT_NORM = 1.0
# A longer step is compiling kernels. That time does not count, as it would use up the warmup.
_MAX_GPU_STEP_SECONDS = 1.0


@dataclass
class Progress:
    """How much training has been done, including before a restart."""

    steps: int = 0
    tokens: int = 0
    seconds: float = 0.0
    epochs: float = 0.0


def plan_schedule(dataset: EncodedDataset, settings: TrainingSettings) -> list[np.ndarray]:
    """Return the example indices of every step, without held-out and excluded examples."""
    generator = np.random.default_rng(settings.seed)
    is_excluded = dataset.find_excluded(settings.excluded_corpora, settings.excluded_languages)
    keys, key_indices = np.unique(dataset.corpora + "/" + dataset.variants, return_inverse=True)
    key_rates = np.ones(len(keys))
    for pattern, rate in settings.sampling_rates.items():
        key_rates[[fnmatchcase(key, pattern) for key in keys]] *= rate
    rates = key_rates[key_indices]
    rates[dataset.is_held_out | is_excluded] = 0
    schedule = []
    for epoch in range(math.ceil(settings.max_epochs)):
        counts = (rates + generator.random(len(rates))).astype(int)
        indices = generator.permutation(np.repeat(np.arange(len(rates)), counts))
        batches = plan_batches(indices, dataset.lengths, settings.batch_tokens)
        count = math.ceil(len(batches) * min(1, settings.max_epochs - epoch))
        schedule += [batches[index] for index in generator.permutation(len(batches))[:count]]
    return schedule


def compute_rate_factor(fraction: float, warmup_fraction: float) -> float:
    """Return the learning rate's factor after `fraction` of training: linear warmup and decay."""
    return max(0.0, min(fraction / warmup_fraction, (1 - fraction) / (1 - warmup_fraction)))


class Trainer:
    """Attaches an adapter to `model` and trains it, resuming from `state_path` if that exists."""

    def __init__(
        self, model: DebertaClassifier, settings: TrainingSettings, state_path: Path
    ) -> None:
        self._model, self._settings, self._state_path = model, settings, state_path
        self._device = model.pooler.weight.device
        torch.manual_seed(settings.seed)
        attach_adapter(model, settings.rank, settings.lora_scale, settings.dropout)
        self._parameters = {n: p for n, p in model.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(
            self._parameters.values(),
            betas=(0.9, 0.98),
            weight_decay=settings.weight_decay,
            fused=True,
        )
        self.progress = Progress()
        if state_path.exists():
            self._restore_state()

    def run_training(
        self, dataset: EncodedDataset, teacher: np.ndarray, max_seconds: float
    ) -> None:
        """Train until the schedule ends or `max_seconds`, including earlier runs, have passed."""
        schedule, progress = plan_schedule(dataset, self._settings), self.progress
        logger.info("Training for at most %d steps", len(schedule))
        self._model.train()
        max_step_seconds = _MAX_GPU_STEP_SECONDS if self._device.type == "cuda" else math.inf
        losses = []
        last_step = last_log = last_save = time.monotonic()
        while (fraction := max(progress.steps / len(schedule), progress.seconds / max_seconds)) < 1:
            indices = schedule[progress.steps]
            losses.append(self._run_step(dataset, teacher, indices, fraction))
            now = time.monotonic()
            progress.seconds += min(now - last_step, max_step_seconds)
            last_step = now
            progress.steps += 1
            progress.tokens += int(dataset.lengths[indices].sum())
            progress.epochs = self._settings.max_epochs * progress.steps / len(schedule)
            if now - last_log > _LOG_INTERVAL_SECONDS:
                means = zip(LOSS_NAMES, torch.stack(losses).mean(0).tolist(), strict=True)
                terms = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
                speed = progress.tokens / max(progress.seconds, 1)
                logger.info(
                    "step %d, epoch %.2f, %.0f tokens/s: %s",
                    progress.steps,
                    progress.epochs,
                    speed,
                    terms,
                )
                losses, last_log = [], now
            if now - last_save > _SAVE_INTERVAL_SECONDS:
                self._save_state()
                last_save = now
        self._save_state()

    def _run_step(
        self, dataset: EncodedDataset, teacher: np.ndarray, indices: np.ndarray, fraction: float
    ) -> torch.Tensor:
        """Nothing here waits for a GPU, so the next batch is prepared while it computes."""
        batch = pack_sequences(dataset.get_sequences(indices), self._device)
        targets = create_targets(dataset, teacher, indices, self._device)
        with enable_autocast(self._device):
            outputs = self._model(batch)
        losses = compute_losses(outputs, targets, self._settings)
        losses.sum().backward()
        norm = torch.nn.utils.clip_grad_norm_(self._parameters.values(), _MAX_GRADIENT_NORM)
        # As under a gradient scaler, the fused optimizer skips a step that is not finite.
        vars(self._optimizer)["found_inf"] = (~norm.isfinite()).float()
        factor = compute_rate_factor(fraction, self._settings.warmup_fraction)
        self._optimizer.param_groups[0]["lr"] = self._settings.learning_rate * factor
        self._optimizer.step()
        self._optimizer.zero_grad()
        return losses.detach()

    def _save_state(self) -> None:
        state = {
            "settings": asdict(self._settings),
            "progress": asdict(self.progress),
            "parameters": {
                name: parameter.detach() for name, parameter in self._parameters.items()
            },
            "optimizer": self._optimizer.state_dict(),
        }
        with write_atomically(self._state_path) as temporary_path:
            torch.save(state, temporary_path)

    def _restore_state(self) -> None:
        state = torch.load(self._state_path, self._device)
        if state["settings"] != asdict(self._settings):
            raise InputError(
                f"{self._state_path} was trained with another recipe; delete it to start again"
            )
        self._model.load_state_dict(state["parameters"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        self.progress = Progress(**state["progress"])
        logger.info("Resuming after step %d", self.progress.steps)
