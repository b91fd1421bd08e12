"""Training of engines on labeled pairs."""
