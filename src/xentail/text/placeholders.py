"""The printf, brace and other placeholders of software strings."""

import re
from collections.abc import Iterator
from itertools import count

# There is no space flag and no digit before a bare "%", as "100% sure" and "100%ig" are prose.
PLACEHOLDER_PATTERN = re.compile(
    r"""%%
    | (?:(?<!\d)|(?=%\(|%\d\$))%(?:\((?P<key>\w+)\)|(?P<position>\d{1,3})\$)?
      [-+#]?\d*+(?:\.[\d*]++)?(?:hh?|ll?|[zjt])?(?P<conversion>[diuoxXeEfFgGcsrp@])
    | \{\{-?\s*+(?P<variable>[\w.$]++)[^{}]*+\}\}
    | [%$]?\{(?:\s*+(?P<name>\w[\w.\[\]-]*+)\s*+)?(?:[!:,][^{}]*+)?\}
    | (?P<literal>%<\w++>[-+\#\d.]*+[a-z] | \$[A-Z][A-Z\d_]*+\$ | \$t\([\w.:-]++\)
      | (?<![\w%])%L?[1-9](?![\w$]|[.,]\d))
    """,
    re.VERBOSE,
)


def find_unmatched_placeholders(source: str, target: str) -> tuple[list[str], list[str]]:
    """Return the placeholders that only `source` has, and those that only `target` has.

    Numbered and named placeholders may be reordered and repeated. Sequential ones may not.
    """
    a, b = identify_placeholders(source, target), identify_placeholders(target, source)
    return [a[key] for key in a if key not in b], [b[key] for key in b if key not in a]


def find_missing_placeholders(premise: str, hypothesis: str) -> list[str]:
    """Return the placeholders of `hypothesis` that `premise` lacks, except in formulas."""
    return [
        text
        for text in find_unmatched_placeholders(premise, hypothesis)[1]
        if re.search("[A-Za-z]", text)
        and re.search(rf"(?<![\w^}}]){re.escape(text)}(?![A-Za-z])", hypothesis)
        and ":" not in text
    ]


def identify_placeholders(text: str, other_version: str = "") -> dict[tuple[str, str], str]:
    """Return the placeholders of `text`, keyed by argument and syntax.

    Turkish writes 5% as "%5", which is not a placeholder if `other_version` has that percentage.
    """
    percentages = {f"%{digit}" for digit in re.findall(r"(\d)\s?%", other_version)}
    printf_positions, brace_positions = map(str, count(1)), map(str, count(0))
    placeholders = {}
    for match in _find_placeholders(text):
        if match[0] in percentages and match[0] not in other_version:
            continue
        if match["literal"]:  # Ruby, WebExtensions, i18next and Qt
            argument, syntax = match[0].replace("%L", "%"), "literal"
        elif conversion := match["conversion"]:
            argument = match["key"] or match["position"] or next(printf_positions)
            syntax = conversion.replace("i", "d")
        else:
            argument = match["variable"] or match["name"] or next(brace_positions)
            syntax = "{{" if match["variable"] else match[0][0]
        placeholders[argument, syntax] = match[0]
    return placeholders


def _find_placeholders(text: str) -> Iterator[re.Match[str]]:
    # Percent-encoding, as in "a%20dog", looks like printf.
    text = re.sub(r"https?://\S+", lambda url: re.sub("%[0-9A-F]{2}", "", url[0]), text)
    return (match for match in PLACEHOLDER_PATTERN.finditer(text) if match[0] != "%%")
