"""The command line: one thin module a command."""

import atexit
import gc
import logging
import os
import signal
import sys
from types import FrameType
from typing import NoReturn

INTERRUPTED = 128 + signal.SIGINT
LIBRARY_SETTINGS = {
    # By default torch's threads spin for each other, which is ruinous beside other programs.
    "GOMP_SPINCOUNT": "3000",
    # So that cuda:0 is the card that nvidia-smi, and with it `doctor`, lists first.
    "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def main() -> NoReturn:
    """The `chaptr` program. Tests call `app.run`, which leaves the process alone."""
    for name in ("SIGTERM", "SIGHUP"):
        # nohup asks for SIGHUP to be ignored, and Windows has none.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    # Libraries warn about things that a user cannot act on; --verbose shows them.
    logging.captureWarnings(True)
    # Imports make many objects and no garbage; searching them is an eighth of a short run.
    gc.set_threshold(20_000)
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    code = 0
    atexit.register(lambda: _finish(code))  # Registered first, it runs last.
    try:
        from chaptr.cli.app import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    sys.exit(code)


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    """Leave by an exception, so that child processes end and temporary files are removed."""
    sys.exit(128 + number)


def _finish(code: int) -> None:
    if code == INTERRUPTED:
        # After a second Ctrl-C a thread may still be in a model, which aborts Python's teardown.
        os._exit(code)
    gc.freeze()
