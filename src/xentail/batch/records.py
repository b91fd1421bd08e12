"""The output records of a batch run."""

from dataclasses import fields

from xentail.datatypes import Verdict
from xentail.formats import Row
from xentail.formats.columns import make_unique_column_name
from xentail.formats.records import RecordValues, normalize_column_name
from xentail.labels import LabelSet

_RESERVED_NAMES = {
    normalize_column_name(name)
    for name in (
        *("id", "error", "confidence", "translated_text", "translated_hypothesis"),
        *(field.name for field in fields(Verdict)),
        *(f"score_{label}" for label_set in LabelSet for label in label_set.labels),
    )
}
# The output name, by role, of an input column with a reserved name. It is read back in that role.
_FALLBACK_NAMES = {"label": "gold_label", "text": "text", "hypothesis": "hypothesis"}


def build_output_record(row: Row, verdict: Verdict | None) -> RecordValues:
    """Return the id and input columns of `row`, followed by `verdict` or else the row's error."""
    record: RecordValues = {"id": row.output_id}
    roles = {key: role for role, key in row.columns.items()}
    input_values = row.record or row.fields
    for key, value in input_values.items():
        if normalize_column_name(key) not in _RESERVED_NAMES:
            record[key] = value
        elif roles.get(key) != "id":
            name = _FALLBACK_NAMES.get(roles.get(key, ""))
            if not name or name in input_values:
                name = make_unique_column_name(key, input_values, record)
            record[name] = value
    return record | (verdict.to_dict() if verdict else {"error": row.error})


def flatten_record(record: RecordValues) -> RecordValues:
    """Return an output record with its nested verdict replaced by scalar columns."""
    input_values = {
        key: value
        for key, value in record.items()
        if key == "id" or normalize_column_name(key) not in _RESERVED_NAMES
    }
    if "error" in record:
        return input_values | {"error": record["error"]}
    scores, translations = record["scores"], record["translations"]
    return input_values | {
        "label": record["label"],
        "confidence": round(scores[record["label"]], 6),
        **{f"score_{label}": round(score, 6) for label, score in scores.items()},
        **{key: record[key] for key in ("unsure", "text_lang", "hypothesis_lang", "route")},
        "translated_text": translations.get("text", {}).get("text"),
        "translated_hypothesis": translations.get("hypothesis", {}).get("text"),
        "evidence": "\n".join(passage["text"] for passage in record["evidence"]) or None,
        "reasons": "\n".join(record["reasons"]) or None,
        "spans": "\n".join(span["text"] for span in record["spans"]) or None,
    }
