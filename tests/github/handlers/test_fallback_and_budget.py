"""The Action with a fallback of another vendor, and with a budget."""

import pytest

from support.model_server import KEY, ModelServer, error


@pytest.fixture
def spare(site, model):
    site.configure('fallback = "gemini/spare"\n[github]\nreviewers = ["reviewer"]\n')
    model.says(error(503, "overloaded"))
    with ModelServer() as server:
        yield server


def test_the_fallback_gets_its_own_key_and_endpoint(site, spare):
    number = site.open_pull()
    run = site.judge(number, fallback_api_key=KEY, fallback_base_url=spare.url)
    assert (site.status(number), run.log[0]["model"]) == ("success", "gemini/spare")
    assert "overloaded" in site.comment(number)
    assert not site.own_issues()


def test_a_forks_run_without_a_key_does_not_fall_back(site, spare):
    number = site.open_pull(fork=True)
    run = site.judge(number, fallback_api_key=KEY, fallback_base_url=spare.url)
    assert (run.outputs["reasons"], spare.requests) == ("no_model", [])


def test_a_fallback_of_the_same_vendor_cannot_replace_its_key(site, model):
    site.configure('fallback = "openai/spare"\n')
    run = site.judge(site.open_pull(), fallback_api_key="another")
    assert run.code and "share one key" in run.output
    assert not model.requests


def test_a_spent_budget_goes_to_a_person_and_a_larger_one_judges_again(site, model):
    site.configure('[budget]\ntokens = 100\n[github]\nreviewers = ["reviewer"]\n')
    number = site.open_pull()
    assert site.judge(number).outputs["reasons"] == "budget_spent"
    assert (site.status(number), model.requests) == ("pending", [])
    assert "budget" in site.comment(number)

    site.configure("[budget]\ntokens = 100000\n")
    site.judge(number)
    assert site.status(number) == "success"
