"""`python -m benchmarks.history`: `log`, `show` and `mark` on a log of 100,000 runs."""

from pathlib import Path

from benchmarks.measure import JUDGE, Timed, compare, import_floor, scratch_world
from benchmarks.report import write_log
from support.logs import judged, log_text
from support.repo import Repo

RUNS = 100_000


def prepare(folder: Path) -> tuple[Repo, str]:
    """Make a repository whose one judged push is the log's oldest run. Returns it with that run's id."""
    repo = Repo.create(folder / "project")
    base = repo.commit({"a.py": ""}, "Start")
    repo.commit({"a.py": "a = 1"}, "The middle of the push")
    oldest = judged("reject", days=91, base=base, head=repo.commit({"a.py": "a = 2"}, "The oldest push"))
    path = repo.path / ".git/judge/verdicts.jsonl"
    path.parent.mkdir()
    write_log(path, RUNS - 1, sentences=4, first=log_text(oldest))
    return repo, oldest.run_id


def main() -> None:
    with scratch_world() as (folder, _):
        repo, run_id = prepare(folder)
        oldest, none = "The oldest push", "no verdict was found"
        commands = [
            ("log", "rejected"),
            ("log --verdict escalate --since 7d", "not accepted"),
            ("log --reason secret", none),
            ("log --author dev", oldest),
            ("show", "Run:"),
            (f"show {run_id[:8]}", oldest),
            ("show HEAD", oldest),
            ("show HEAD~1", oldest),
            ("mark", "to review"),
            (f"mark right --run-id {run_id}", "is marked"),
        ]
        rows = [import_floor()]
        for words, expected in commands:
            rows.append(Timed(f"`{words}`", [*JUDGE, *words.split()], repo.path, expect=expected))
        compare(rows, 7)
        megabytes = (repo.path / ".git/judge/verdicts.jsonl").stat().st_size / 1e6
        print(f"\nThe log has {RUNS:,} runs in {megabytes:,.0f} MB. `HEAD` is the oldest run's commit.")


if __name__ == "__main__":
    main()
