"""What the Action really logs, over several runs, as `report` reads it."""

import json
from pathlib import Path

from support.model_server import IMPROVE
from support.samples import BAD, finds_the_bug
from tests.github.conftest import server, site  # noqa: F401


def test_decisions_made_on_github_reach_the_report(site, model, summary):  # noqa: F811
    def gathered(*runs):
        Path("logs").mkdir(exist_ok=True)
        for run in runs:
            Path(f"logs/{run.log[-1]['kind']}-{run.log[-1]['run_id']}.jsonl").write_text(
                "".join(json.dumps(entry) + "\n" for entry in run.log)
            )
        return summary("logs")

    model.says(IMPROVE)
    number = site.open_pull()
    assert len(gathered(site.judge(number))["escalations"]["open"]) == 1
    model.says(finds_the_bug)
    site.add_commit(number, {"stats.py": BAD})
    found = gathered(site.judge(number), site.say(number, "reviewer", "/judge accept it is a sample's mean"))
    assert (found["escalations"]["open"], found["escalations"]["superseded"]) == ([], 1)
    assert [(one["verdict"], one["person"]["who"]) for one in found["disagreements"]] == [
        ("reject", "reviewer")
    ]
    assert found["unread"]["examples"] == []
