"""Measure how many generated passwords are masked, by alphabet and by the way they are written.

python -m benchmarks.secrets_passwords [--count 120] [--seed 0] [--length N]

A password counts as masked when no 8 of its characters in a row are left.
"""

import argparse
from statistics import mean

from judge_hook.secrets.masking import mask
from support.passwords import ALPHABETS, EVERYDAY, LESS_USUAL, passwords
from support.tokens import is_hidden


def share_masked(layout, values):
    return mean(is_hidden(value, mask(layout.replace("§", value))) for value in values)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=120, help="for each alphabet and way")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--length", type=int, help="default: 12 to 32")
    options = parser.parse_args()
    lengths = {"lengths": [options.length]} if options.length else {}
    print("| Ways | Alphabet | Masked | In the worst way |\n|---|---|--:|---|")
    for title, layouts in {"Everyday": EVERYDAY, "Less usual": LESS_USUAL}.items():
        for name, alphabet in ALPHABETS.items():
            shares = {}
            for index, layout in enumerate(layouts):
                values = passwords(options.count, alphabet, seed=options.seed * 100 + index, **lengths)
                shares[layout] = share_masked(layout, values)
            worst = min(shares, key=shares.get)
            print(f"| {title} | {name} | {mean(shares.values()):.2%} | {shares[worst]:.0%}: `{worst!r}` |")


if __name__ == "__main__":
    main()
