"""Entry point of `python -m xentail.training.adapter`."""

from xentail.training.adapter.command import main

if __name__ == "__main__":
    main()
