"""The entry point of `python -m xentail`."""

from xentail.cli import main

main()
