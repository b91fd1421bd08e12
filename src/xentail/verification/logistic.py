"""The binary logistic regressions in `logistic_models/`, for claim verification and `diff`."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from xentail.verification.sentence_types import MODEL_PATH

LOGISTIC_MODEL_DIRECTORY = Path(__file__).with_name("logistic_models")
MAX_LOG_ODDS = 6.0


@dataclass(frozen=True)
class LogisticModel:
    """A fitted binary logistic regression.

    Attributes:
        coefficients: The coefficient of each feature, by name.
        intercept: The constant term.
        provenance: What the model predicts and how it was fitted.
    """

    coefficients: Mapping[str, float]
    intercept: float
    provenance: Mapping[str, Any]

    def predict_probability(self, features: Mapping[str, float]) -> float:
        """Return the probability of the positive class for the named `features`."""
        terms = [coefficient * features[name] for name, coefficient in self.coefficients.items()]
        return 1 / (1 + math.exp(-sum([*terms, self.intercept])))

    def to_dict(self) -> dict[str, Any]:
        """Return the content of the model's JSON file."""
        return {
            "coefficients": dict(self.coefficients),
            "intercept": self.intercept,
            "provenance": dict(self.provenance),
        }


@cache
def load_logistic_model(name: str) -> LogisticModel:
    """Return the model in the file `logistic_models/NAME.json`."""
    document = json.loads((LOGISTIC_MODEL_DIRECTORY / f"{name}.json").read_bytes())
    return LogisticModel(document["coefficients"], document["intercept"], document["provenance"])


@cache
def compute_logistic_models_digest() -> str:
    """Return a short hash of every model's coefficients, including the sentence classifier's."""
    models = {
        path.stem: load_logistic_model(path.stem)
        for path in LOGISTIC_MODEL_DIRECTORY.glob("*.json")
    }
    parameters = {name: [model.coefficients, model.intercept] for name, model in models.items()}
    content = json.dumps(parameters, sort_keys=True).encode() + MODEL_PATH.read_bytes()
    return hashlib.sha256(content).hexdigest()[:12]


def compute_log_odds(probability: float) -> float:
    """Return the log-odds of `probability`, clipped to `MAX_LOG_ODDS` in magnitude."""
    log_odds = math.log(probability + 1e-9) - math.log(1 - probability + 1e-9)
    return max(-MAX_LOG_ODDS, min(MAX_LOG_ODDS, log_odds))
