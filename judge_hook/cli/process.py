"""Makes the command's own process start and end quickly. A program that imports Judge is left alone."""

import atexit
import gc
import os
import sys
import warnings
from contextlib import suppress
from typing import NoReturn

# requests imports one of these to guess a page's encoding. Judge's services all answer in UTF-8.
_ENCODING_GUESSERS = ("chardet", "charset_normalizer")


def collect_garbage_seldom() -> None:
    """Spare the collector's passes during imports, which make many objects and no garbage."""
    gc.set_threshold(200_000)


def skip_unused_library_parts() -> None:
    """Keep the libraries from loading optional parts that Judge has no use for."""
    # The search for pydantic's plugins reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    for name in _ENCODING_GUESSERS:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]  # None means "not installed"
    warnings.filterwarnings("ignore", "Unable to find acceptable character detection")


def exit_quickly(code: int) -> NoReturn:
    """Run the exit handlers and end the process, without Python's freeing of each object in turn."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):  # it is missing, broken or closed
            stream.flush()
    os._exit(code)
