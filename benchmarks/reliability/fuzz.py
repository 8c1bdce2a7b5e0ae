"""Coverage-guided fuzzing; needs atheris: python -m benchmarks.reliability.fuzz PARSER [SECONDS]

An input that breaks a check is saved as `crash-*` in the current folder.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["judge_hook"]):
    from support.parsers.targets import PARSERS

check, samples, words = PARSERS[sys.argv[1]]
with tempfile.TemporaryDirectory() as folder:
    (corpus := Path(folder, "corpus")).mkdir()
    for number, sample in enumerate(samples):
        (corpus / str(number)).write_bytes(sample.encode())
    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (dictionary := Path(folder, "words")).write_text("".join(f'"{entry}"\n' for entry in entries))
    seconds = int(sys.argv[2]) if sys.argv[2:] else 180
    options = [f"-max_total_time={seconds}", "-timeout=5", "-max_len=2000", "-seed=1", f"-dict={dictionary}"]
    atheris.Setup([sys.argv[0], str(corpus), *options], check)
    atheris.Fuzz()
