"""The default engine: a cascade of NLI models, combined with checks on quantities and names."""
