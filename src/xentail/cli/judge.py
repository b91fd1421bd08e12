"""The `xentail judge` command."""

from typing import TYPE_CHECKING

import click

from xentail.cli.options import add_judge_options, create_judge, json_option, print_json
from xentail.cli.terminal import LABEL_COLORS, sanitize_line
from xentail.datatypes import Verdict

if TYPE_CHECKING:
    from xentail.config import JudgeConfig


@click.command("judge")
@click.argument("text")
@click.argument("hypothesis")
@add_judge_options()
@json_option
def run_judge(text: str, hypothesis: str, config: JudgeConfig, as_json: bool) -> None:
    """Predict whether HYPOTHESIS follows from TEXT, and explain the verdict."""
    verdict = create_judge(config).judge(text, hypothesis)
    if as_json:
        print_json(verdict.to_dict())
        return
    label = click.style(verdict.label, fg=LABEL_COLORS[verdict.label], bold=True)
    click.echo(f"{label} ({verdict.confidence:.0%}{', unsure' if verdict.unsure else ''})")
    for heading, line in _format_explanation(verdict, text):
        click.echo(f"  {heading:<11} {sanitize_line(line)}")


def _format_explanation(verdict: Verdict, text: str) -> list[tuple[str, str]]:
    scores = ", ".join(f"{label} {score:.1%}" for label, score in verdict.scores.items())
    lines = [("scores", scores), ("route", verdict.route)]
    for side, language in ("text", verdict.text_lang), ("hypothesis", verdict.hypothesis_lang):
        line = language or "language uncertain"
        if translation := verdict.translations.get(side):
            provenance = ", ".join((translation.translator, *translation.flags))
            line += f" -> {translation.text} ({provenance})"
        lines.append((side, line))
    if verdict.spans:
        lines.append(("unsupported", ", ".join(f"“{span.text}”" for span in verdict.spans)))
    lines += [
        ("evidence", f"line {passage.line}, {passage.label}: {passage.text}")
        for passage in verdict.evidence
        if passage.text != text
    ]
    return lines + [("reason", reason) for reason in verdict.reasons]
