"""Runs WEKA's classifiers with their default settings. WEKA_JAR sets the path of weka.jar."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from xentail.labels import TWO_WAY_LABELS

WEKA_CLASS_NAMES = {
    "svm": "functions.SMO",
    "mlp": "functions.MultilayerPerceptron",
    "bayes": "bayes.NaiveBayes",
}


def predict_with_weka(
    classifier: str, train_path: Path, test_path: Path, labels: Sequence[str] = TWO_WAY_LABELS
) -> list[str]:
    """Train on the ARFF file `train_path`, and return a label for each row of `test_path`."""
    jar_path = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
    command = ["java", "-cp", jar_path, f"weka.classifiers.{WEKA_CLASS_NAMES[classifier]}"]
    arguments = ["-t", train_path, "-T", test_path, "-p", "0"]
    process = subprocess.run([*command, *arguments], capture_output=True, text=True, check=True)
    # A line has the row number, then the actual and the predicted class, each as "1:entailme".
    class_numbers = re.findall(r"^ *\d+ +\d+:\S+ +(\d+):", process.stdout, re.MULTILINE)
    if not class_numbers:
        raise RuntimeError(f"WEKA printed no predictions: {process.stderr or process.stdout}")
    return [labels[int(number) - 1] for number in class_numbers]
