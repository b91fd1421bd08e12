"""A WordNet index, and the eight similarity features of Castillo and Cardenas (2011)."""

FEATURE_NAMES = (
    "resnik",
    "lin",
    "jiang_conrath",
    "pirro_seco",
    "wu_palmer",
    "path",
    "leacock_chodorow",
    "semsim",
)
