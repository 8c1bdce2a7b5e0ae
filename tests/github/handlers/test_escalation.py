from support.model_server import IMPROVE
from support.samples import GOOD


def test_code_owners_of_the_default_branch_are_asked(site, model):
    model.says(IMPROVE)
    owners = "* @admin\n*.py @Author @stranger @other @acme/core dev@example.com\n"
    site.configure("", **{".github/CODEOWNERS": owners})
    number = site.open_pull({"stats.py": GOOD})
    site.judge(number)
    assert (site.api.requested[number], site.own_issues()) == (["other"], [])


def test_with_nobody_to_ask_one_issue_stands_in_until_it_is_settled(site, model):
    model.says(IMPROVE)
    site.configure('[github]\nreviewers = ["author"]\n')
    number = site.open_pull()
    site.judge(number)
    site.add_commit(number, {"more.py": GOOD})
    site.judge(number)
    (issue,) = site.own_issues()
    assert f"#{number} needs a person" in issue["body"]
    site.say(issue["number"], "reviewer", "/judge accept read it")
    assert (site.status(number), site.own_issues()) == ("success", [])
    site.judge(number)
    assert site.status(number) == "success"


def test_no_model_and_the_first_set_up_open_no_issue(site):
    site.repo.land({".judge.toml": None})
    number = site.open_pull()
    assert site.judge(number, secrets=False).outputs["reasons"] == "no_model"
    assert "OPENAI" in site.comment(number)
    assert site.push({".judge.toml": 'mode = "shadow"\n'})[1].outputs["reasons"] == "sensitive"
    assert site.own_issues() == []
