"""The commands tensor-opt and tensor-run, whose programs lie beside the library in the wheel."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def _execute(name: str) -> NoReturn:
    # Python ignores this signal, and a program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).with_name(name), [name, *sys.argv[1:]])


def tensor_opt() -> NoReturn:
    _execute("tensor-opt")


def tensor_run() -> NoReturn:
    _execute("tensor-run")
