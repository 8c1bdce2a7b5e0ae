"""Coverage-guided fuzzing; needs atheris: python -m benchmarks.reliability.fuzz PARSER [SECONDS]

The seconds are processor time. An input that breaks a check is saved as `crash-*` in the current folder.
"""

import itertools
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["judge_hook"]):
    from support.parsers.targets import PARSERS


def fuzz(name: str, seconds: float) -> None:
    """Fuzz one parser, and end the process."""
    check, samples, words = PARSERS[name]
    folder = Path(tempfile.mkdtemp(prefix="judge-fuzz-"))
    corpus, dictionary = folder / "corpus", folder / "words"
    corpus.mkdir()
    for number, sample in enumerate(samples):
        (corpus / str(number)).write_bytes(sample.encode())
    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    dictionary.write_text("".join(f'"{entry}"\n' for entry in entries))
    end, tried = time.process_time() + seconds, itertools.count(1)

    def check_while_there_is_time(data: bytes) -> None:
        check(data)
        count = next(tried)
        if time.process_time() > end:
            print(f"{name}: {count:,} inputs passed", flush=True)
            shutil.rmtree(folder)
            os._exit(0)  # libFuzzer would take SystemExit for a crash

    options = ["-timeout=25", "-max_len=2000", "-seed=1", f"-dict={dictionary}"]
    atheris.Setup([sys.argv[0], str(corpus), *options], check_while_there_is_time)
    atheris.Fuzz()


if __name__ == "__main__":
    fuzz(sys.argv[1], float(sys.argv[2]) if sys.argv[2:] else 60)
