"""Names, presets, endpoints and what looks available. Nothing here sends a request."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.errors import JudgeError
from judge_hook.providers.availability import availability, presets
from judge_hook.providers.catalog import facts, preset_models
from judge_hook.providers.names import split_model
from judge_hook.providers.registry import connect, resolve
from support.repo import PROJECT
from tests.providers.stand_in import StandIn


def test_every_preset_resolves_to_models_that_resolve_to_themselves():
    for preset, tiers in preset_models().items():
        for tier, model in tiers.items():
            assert resolve(preset, tier) == model == resolve(model, tier)


@pytest.mark.parametrize("preset", ["anthropic", "openai", "gemini"])
def test_a_vendors_preset_has_three_priced_models_and_the_quick_one_is_cheapest(preset):
    quick, deep, tiebreaker = (facts(model)["usd"] for model in preset_models()[preset].values())
    assert quick < deep < tiebreaker


def test_the_manual_shows_the_presets_as_they_are():
    manual = (PROJECT / "docs/providers.md").read_text("utf-8")
    for preset, tiers in preset_models().items():
        row = re.search(rf"^\| `{preset}` \|.*", manual, re.M)[0]
        assert all(split_model(model).name in row for model in tiers.values()), preset


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gpt-6-luna", "use a preset (local, anthropic"),
        ("mistral/large", "PROVIDER/NAME with one of anthropic"),
        ("azure", "use azure/NAME"),
        ("opencode@low", "use opencode/PROVIDER/NAME"),
        ("anthropic/", "use anthropic/NAME"),
        ("claude/--dangerously-skip-permissions", "not the name of a model"),
        ("codex/a&b", "not the name of a model"),
    ],
)
def test_a_bad_name(name, message):
    with pytest.raises(JudgeError, match=re.escape(message)):
        resolve(name, "quick")


@given(
    st.lists(st.sampled_from(["claude", "openai", "/", "@", "low", "-", "a", " ", "\n"]), max_size=6).map(
        "".join
    )
)
def test_a_name_is_refused_or_split_without_loss(name):
    try:
        provider, model, effort = split_model(resolved := resolve(name, "deep"))
    except JudgeError:
        return
    assert resolved.replace("/", "") == f"{provider}{model}{effort and '@' + effort}".replace("/", "")
    assert provider == "openai" or not model.startswith("-")


@pytest.mark.parametrize(
    ("variable", "value", "endpoint"),
    [
        ("OLLAMA_HOST", "", "http://127.0.0.1:11434"),
        ("OLLAMA_HOST", "0.0.0.0", "http://127.0.0.1:11434"),
        ("OLLAMA_HOST", ":99", "http://127.0.0.1:99"),
        ("OLLAMA_HOST", "[::1]", "http://[::1]:11434"),
        ("OLLAMA_HOST", "gpu.test:99/", "http://gpu.test:99"),
        ("OLLAMA_HOST", "https://gpu.test", "https://gpu.test"),
        ("ANTHROPIC_BASE_URL", "https://a.test/gateway\r\n", "https://a.test/gateway/v1"),
        ("ANTHROPIC_BASE_URL", "https://a.test/v1/", "https://a.test/v1"),
        ("AZURE_OPENAI_ENDPOINT", "HTTPS://a.test/", "https://a.test/openai/v1"),
        ("AZURE_OPENAI_ENDPOINT", "https://a.test/openai/v1/", "https://a.test/openai/v1"),
    ],
)
def test_endpoints_as_people_write_them(monkeypatch, variable, value, endpoint):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "never-sent")
    monkeypatch.setenv(variable, value)
    assert connect(f"{variable.partition('_')[0].lower()}/m").endpoint == endpoint


@pytest.mark.parametrize(
    "value", ["a.test/v1", "ftp://a.test", "https://", "https://a.test:x", "http://[", "https://a.test?v=1"]
)
def test_a_bad_endpoint_is_named(monkeypatch, value):
    monkeypatch.setenv("GEMINI_BASE_URL", value)
    with pytest.raises(JudgeError, match="GEMINI_BASE_URL"):
        connect("gemini/m")
    assert (availability("gemini").available, "GEMINI_BASE_URL" in availability("gemini").fix) == (
        False,
        True,
    )


def test_what_looks_available(monkeypatch, tmp_path):
    assert {one.name for one in presets() if one.available} <= {"local"}
    monkeypatch.setenv("ANTHROPIC_API_KEY", "never-sent")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://user:password@gateway.test/v1")
    codex = StandIn("codex", tmp_path, monkeypatch)
    found = {one.name: one.destination for one in presets() if one.available and one.name != "local"}
    assert found == {
        "anthropic": "api.anthropic.com",
        "openai": "gateway.test",
        "codex": "the vendor that your `codex` program is signed in to",
    }
    assert not codex.runs
    assert availability("azure/mine").fix == "set AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_API_KEY"
    assert availability("ollama").destination == "a model on this machine"
    assert availability("ollama/big:120b-cloud").destination == "ollama.com"
