"""`xentail serve` in a subprocess, with a stub judge that leaks its input by every channel."""

import logging
import os
import subprocess
import sys
import threading
import warnings
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import Mock, patch


def leak_text(pairs):
    text = pairs[0].text

    def raise_error():
        raise ValueError(text)

    for name in "xentail.judge", "xentail.pipeline", "pypdf", "uvicorn.error", "asyncio":
        logging.getLogger(name).info(text)
        logging.getLogger(name).error("cannot read %s", text, exc_info=ValueError(text))
    isolated_logger = logging.getLogger("isolated")
    isolated_logger.addHandler(logging.StreamHandler())
    isolated_logger.propagate = False
    isolated_logger.error(text)
    warnings.warn(text, stacklevel=1)
    print(text)
    print(text, file=sys.stderr)
    os.write(2, text.encode())
    thread = threading.Thread(target=raise_error)
    thread.start()
    thread.join()
    raise_error()


@contextmanager
def start_stub_server(*options):
    """Yield the process and its port. Its stdout and stderr share one pipe."""
    script = 'ulimit -n 128; exec "$0" -m tests.integration.server.stub_server serve --port 0 "$@"'
    with subprocess.Popen(
        ["/bin/sh", "-c", script, sys.executable, *options],
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            port = int(process.stdout.readline().rpartition(":")[2])
            assert process.stdout.readline() == "Ready\n"
            yield process, port
        finally:
            process.kill()


if __name__ == "__main__":
    from xentail.cli import main, serve
    from xentail.config import JudgeConfig

    judge = Mock(config=JudgeConfig(threads=1), judge_many=leak_text)
    with patch.object(serve, "create_judge", return_value=judge):
        main()
