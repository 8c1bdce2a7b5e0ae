"""Measure how much real source masking changes, and what the `secret` rule blocks in it.

python -m benchmarks.secrets_source CHECKOUT... [--every N] [--show]

Every tracked text file is scanned as if it were new. Lines are counted in source files only.
"""

import argparse
import subprocess
import time
from collections import Counter
from pathlib import Path

from judge_hook.config import load_config
from judge_hook.core.change import Change, Version
from judge_hook.core.records import Case
from judge_hook.core.text import decode
from judge_hook.rules import Subject, secret
from judge_hook.secrets.masking import mask
from judge_hook.secrets.records import PRIVATE_KEY

_SOURCE = tuple(".py .js .ts .tsx .go .rs .java .kt .cs .rb .php .sh .c .cpp .h .swift".split())


def text_files(checkout, every):
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=checkout, capture_output=True, check=True)
    for name in decode(listed.stdout).split("\0")[:-1:every]:
        path = checkout / name
        if path.is_file() and b"\0" not in (data := path.read_bytes())[:8000]:
            yield name, decode(data).replace("\0", "")


def findings_on(name, text):
    change = Change([], history=lambda: iter([Version(name, text)]))
    return secret.check(Subject(Case(input="", model_output=""), change, load_config(b"", "", {})))


def measure(checkout, every, show):
    counts = Counter()
    for name, text in text_files(checkout, every):
        began = time.process_time()
        masked = mask(text)
        counts.update(seconds=time.process_time() - began, characters=len(text), files=1)
        if name.endswith(_SOURCE):
            changed = [
                new for old, new in zip(text.split("\n"), masked.split("\n"), strict=True) if old != new
            ]
            counts.update(lines=text.count("\n"), changed=len(changed))
            for line in changed if show else ():
                print(f"masked  {name}: {line.strip()[:160]}")
        for finding in findings_on(name, text) if masked != text else ():
            if finding.severity == "block":
                counts["keys" if PRIVATE_KEY in finding.message else "others"] += 1
                print(f"blocked {checkout.name}/{name}:{finding.line}: {finding.message}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkouts", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="read only every Nth file")
    parser.add_argument("--show", action="store_true", help="print the lines that masking changes")
    options = parser.parse_args()
    rows = {checkout.name: measure(checkout, options.every, options.show) for checkout in options.checkouts}
    rows["All"] = sum(rows.values(), Counter())
    print("\n| | Files | Source lines | Changed | Private keys | Other blocks | MB/s |\n|---|" + "--:|" * 6)
    for name, counts in rows.items():
        changed = counts["changed"] / max(counts["lines"], 1)
        speed = counts["characters"] / 1e6 / counts["seconds"]
        print(
            f"| {name} | {counts['files']:,} | {counts['lines']:,} | {changed:.3%} "
            f"| {counts['keys']} | {counts['others']} | {speed:.1f} |"
        )


if __name__ == "__main__":
    main()
