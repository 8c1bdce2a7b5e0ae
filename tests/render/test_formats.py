import json

from support.model_server import IMPROVE
from support.samples import BAD, GOOD, finds_the_bug


def test_check_prints_markdown_and_sarif(repo, model):
    model.says(finds_the_bug)
    repo.commit({"my stats.py": BAD})
    text = repo.judge("check", "--format", "markdown").stdout
    assert text.startswith("### Judge: rejected\n\n**Why:** mean") and "at `my stats.py:2`" in text
    done = repo.judge("check", "--format", "sarif")
    ((result,),) = [run["results"] for run in json.loads(done.stdout)["runs"]]
    place = result["locations"][0]["physicalLocation"]
    assert (done.returncode, result["level"], result["ruleId"]) == (1, "error", "judge/semantic")
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20stats.py", 2)


def test_an_escalation_with_no_finding_is_no_empty_sarif(repo, model):
    model.says(IMPROVE)
    repo.commit({"stats.py": GOOD})
    (result,) = json.loads(repo.judge("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert (result["level"], result["ruleId"]) == ("warning", "judge/verdict")
