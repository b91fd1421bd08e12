"""Units and conversion between them. Localized unit names come from CLDR."""

import math
from typing import NamedTuple


class Unit(NamedTuple):
    """A unit, whose values are `value * factor + offset` in the base unit of its dimension."""

    dimension: str
    factor: float
    offset: float = 0.0


_INCH, _POUND, _GALLON, _DAY = 0.0254, 0.45359237, 3.785411784, 86400
_MILE, _YEAR = 63360 * _INCH, 365.25 * _DAY

# The keys are CLDR's category and unit names.
_CONVERSION_FACTORS: dict[str, dict[str, float]] = {
    "length": {
        "kilometer": 1e3, "meter": 1, "centimeter": 1e-2, "millimeter": 1e-3,
        "nanometer": 1e-9, "mile": _MILE, "yard": 36 * _INCH, "foot": 12 * _INCH, "inch": _INCH,
        "nautical-mile": 1852,
    },
    "area": {
        "square-kilometer": 1e6, "hectare": 1e4, "square-meter": 1, "square-mile": _MILE**2,
        "acre": _MILE**2 / 640, "square-foot": (12 * _INCH) ** 2,
    },
    "volume": {
        "cubic-meter": 1e3, "hectoliter": 100, "liter": 1, "deciliter": 0.1, "centiliter": 1e-2,
        "milliliter": 1e-3, "gallon": _GALLON,
    },
    "mass": {
        "tonne": 1e3, "kilogram": 1, "gram": 1e-3, "milligram": 1e-6, "microgram": 1e-9,
        "pound": _POUND, "ounce": _POUND / 16,
    },
    "duration": {
        "century": 100 * _YEAR, "decade": 10 * _YEAR, "year": _YEAR, "month": _YEAR / 12,
        "week": 7 * _DAY, "day": _DAY, "hour": 3600, "minute": 60, "second": 1,
        "millisecond": 1e-3,
    },
    "speed": {
        "kilometer-per-hour": 1, "mile-per-hour": _MILE / 1e3, "meter-per-second": 3.6,
        "knot": 1.852,
    },
    "digital": {
        "terabyte": 1e12, "gigabyte": 1e9, "megabyte": 1e6, "kilobyte": 1e3, "byte": 1,
    },
    "power": {"gigawatt": 1e9, "megawatt": 1e6, "kilowatt": 1e3, "watt": 1},
    "energy": {"kilowatt-hour": 3600, "kilocalorie": 4.184, "kilojoule": 1},
    "frequency": {"gigahertz": 1e9, "megahertz": 1e6, "kilohertz": 1e3, "hertz": 1},
    "concentr": {"percent": 1, "permille": 0.1},
}  # fmt: skip

MEASURES = {
    name: Unit(dimension, size)
    for dimension, sizes in _CONVERSION_FACTORS.items()
    for name, size in sizes.items()
} | {
    "celsius": Unit("temperature", 1),
    "fahrenheit": Unit("temperature", 5 / 9, -160 / 9),
}

# CLDR has only full currency names ("US dollars"). The word that the names of two codes share
# is the short name.
CURRENCIES = {
    "dollar": ("USD", "CAD"),
    "euro": ("EUR",),
    "sterling": ("GBP", "EGP"),
    "yen": ("JPY",),
    "yuan": ("CNY",),
    "franc": ("CHF", "DJF"),
    "rupee": ("INR", "PKR"),
    "rouble": ("RUB", "BYN"),
    "peso": ("MXN", "ARS"),
    "real": ("BRL",),
    "won": ("KRW", "KPW"),
}

# Exchange rates vary, so each currency is a separate dimension.
UNITS = MEASURES | {name: Unit(name, 1) for name in CURRENCIES}
# These units are named only in `phrases.toml`. A cent is a hundredth of any currency.
UNITS |= {
    "fortnight": Unit("duration", 14 * _DAY),
    "quarter-hour": Unit("duration", 900),
    "basis-point": Unit("concentr", 0.01),
    "cent": Unit("cent", 0.01),
    "short-ton": Unit("mass", 2000 * _POUND),
    "long-ton": Unit("mass", 2240 * _POUND),
    "imperial-gallon": Unit("volume", 4.54609),
}


def list_conversions(value: float, source: str, target: str) -> list[float]:
    """Return each possible conversion to unit `target`: 1 GB is 1,000 MB or 1,024 MB."""
    if (converted := convert_unit(value, source, target)) is None:
        return []
    if UNITS[source].dimension != "digital":
        return [converted]
    return [
        converted,
        converted * 1.024 ** math.log(UNITS[source].factor / UNITS[target].factor, 1000),
    ]


def convert_unit(value: float, source: str, target: str) -> float | None:
    """Convert `value` from unit `source` to `target`. Return None if their dimensions differ."""
    source_unit, target_unit = UNITS[source], UNITS[target]
    is_cent_conversion = "cent" in (source, target) and not CURRENCIES.keys().isdisjoint(
        (source, target)
    )
    if source_unit.dimension != target_unit.dimension and not is_cent_conversion:
        return None
    return (
        value * source_unit.factor + source_unit.offset - target_unit.offset
    ) / target_unit.factor
