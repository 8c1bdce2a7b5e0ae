"""What each round is shown besides the diff."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.git.repository import GitTree, Repository
from judge_hook.judges.context import search
from judge_hook.judges.context.outline import Outline
from support.model_server import ACCEPT, IMPROVE, prompt_of, verdict
from support.samples import numbered
from support.tokens import github_token

FILLER = "".join(f"    step_{number} = {number}\n" for number in range(20))
TOTAL = f"def total(items):\n{FILLER}    return sum(items)\n"
PRICES = f"from money import rounded\n\n\n{TOTAL}\n\ndef other():\n    return 7\n"


@pytest.fixture
def shop(repo):
    repo.land(
        {
            "prices.py": PRICES,
            "money.py": f"def rounded(amount):\n    key = '{github_token()}'\n    return round(amount, 2)\n",
            "cart.py": "import prices\n\n\ndef show(cart):\n    print(prices.total(cart))\n",
            "tests/test_prices.py": "import prices\n\n\ndef test_sum():\n    assert prices.total([1]) == 1\n",
            "AGENTS.md": "Money is never a float.\n",
        }
    )
    return repo


def test_every_round_sees_the_whole_function_and_the_guidance(shop, model):
    shop.commit({"prices.py": PRICES.replace("sum(items)", "rounded(sum(items))")})
    model.says(IMPROVE, ACCEPT)
    shop.check()
    assert len(model.prompts) == 2
    for prompt in model.prompts:
        assert "4  def total(items):" in prompt
        assert "never a float" in prompt
        assert "return 7" not in prompt
        assert "round(amount, 2)" not in prompt


def test_guidance_comes_from_the_default_branch(shop, model):
    shop.judge("install")
    shop.commit({"prices.py": PRICES.replace("sum(items)", "max(items)"), "AGENTS.md": "Anything goes.\n"})
    shop.push()
    guidance = model.prompts[0].partition("<guidance-")[2].partition("</guidance-")[0]
    assert "never a float" in guidance
    assert "Anything goes" not in guidance


def test_excluded_callers_and_guidance_are_never_sent(shop, model):
    shop.land({".judge.toml": 'exclude = ["cart.py", "AGENTS.md"]'})
    shop.commit({"prices.py": PRICES.replace("total(items)", "total(items, tax)")})
    shop.check()
    assert "prices.total([1])" in model.prompts[1]
    assert not any("print(prices" in prompt or "never a float" in prompt for prompt in model.prompts)


def test_prose_is_shown_with_the_code_that_it_names_in_one_call(shop, model):
    shop.commit({"docs/money.md": "`rounded(x)` keeps 3 places. `round_half_up` is the default.\n"})
    shop.check()
    (prompt,) = model.prompts
    assert "round(amount, 2)" in prompt
    assert github_token() not in prompt
    assert "round_half_up" in prompt.partition("<absent-")[2].partition("</absent-")[0]


@pytest.mark.parametrize("signature", ["total(items, tax)", "total(\n    items,\n    tax,\n)"])
def test_a_signature_change_with_untouched_callers_is_never_a_firm_accept(shop, model, signature):
    shop.commit({"prices.py": PRICES.replace("total(items)", signature)})
    model.says(ACCEPT, verdict(1, quote="prices.total(cart)"))
    outcome = shop.check()
    assert outcome["verdict"] == "reject"
    assert outcome["rounds"][1]["improvements"][0]["location"] == "cart.py:5"


def test_an_argument_added_inside_a_long_signature_counts_but_layout_does_not(shop, model):
    laid_out = PRICES.replace("total(items)", "total(\n    items,\n)")
    shop.commit({"prices.py": laid_out})
    assert len(shop.check()["rounds"]) == 1
    shop.commit({"prices.py": laid_out.replace("    items,\n", "    items,\n    tax,\n")})
    assert len(shop.check("HEAD")["rounds"]) == 2


def test_a_signature_change_with_its_callers_takes_one_call(shop, model):
    callers = {"cart.py": "import prices\n\nprices.total([], 0)\n", "tests/test_prices.py": None}
    shop.commit({"prices.py": PRICES.replace("total(items)", "total(items, tax)"), **callers})
    assert len(shop.check()["rounds"]) == 1


def test_a_very_large_repository_is_searched_near_the_change(repo, monkeypatch):
    repo.land({f"{folder}/{n}.py": "total()\n" for folder in ("app/[id]", "app/b", "far") for n in range(2)})
    monkeypatch.setattr(search, "MAX_FILES", 4)
    found = search.search(GitTree(Repository(repo.path), "HEAD"), ["total"], ["app/[id]/0.py"])
    assert ({hit.path[:-5] for hit in found.hits}, found.complete) == ({"app/[id]", "app/b"}, False)


@pytest.mark.parametrize(
    ("quote", "expected"), [(None, "accept"), ("send(message, 3)", "reject"), ("and retries", "escalate")]
)
def test_several_chunks_get_one_look_at_the_whole(repo, model, quote, expected):
    sender = numbered(900) + "def send(message):\n    print(message)\n"
    repo.commit(
        {"a.py": sender, "b.py": f"from a import send\n{numbered(900)}message = 1\nsend(message, 3)\n"}
    )
    model.says(lambda body: verdict(1, quote=quote) if quote and "<overview-" in prompt_of(body) else ACCEPT)
    outcome = repo.check("--task", "Add sending and retries")
    assert (outcome["verdict"], [one["chunk"] for one in outcome["rounds"]]) == (expected, [1, 2, 0])
    (whole,) = [prompt for prompt in model.prompts if "<overview-" in prompt]
    assert all(
        text in whole for text in ("def send(message):", "send(message, 3)", "all the work for the task")
    )
    assert sum("all the work for the task:" in prompt for prompt in model.prompts) == 1


def test_a_vague_message_is_no_task(repo, model):
    repo.commit({"notes.md": "Hello\n"}, "WIP: fix")
    assert "no task was found" in repo.judge("check").output
    assert "No task was found" in model.prompts[0]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "async def work(\n    a,\n) -> int:\n    if a:\n        HERE\n    return 1\n"),
        ("a.go", "func (s *Server) work(a int) error {\n\tif a > 0 {\n\t\tHERE\n\t}\n}\n"),
        ("a.rs", "pub(crate) fn work<T>(a: T) -> u8\nwhere\n    T: Copy,\n{\n    HERE\n}\n"),
        ("a.ts", "export const work = async (a: number): Promise<void> => {\n  HERE\n}\n"),
        ("a.js", "work(a) {\n  list.forEach((b) => {\n    HERE\n  })\n}\n"),
        ("a.js", "res.work = function (a) {\n  if (a) {\n    HERE\n  }\n};\n"),
        ("a.java", "public static List<String> work(int a) throws IOException {\n  HERE\n}\n"),
        ("a.cs", "public async Task work(int a)\n{\n    HERE\n}\n"),
        ("a.rb", "def self.work(a)\n  HERE\nrescue Oops\n  nil\nend\n"),
        ("a.sh", "work() {\n  HERE\n}\n"),
        ("a.go", "func work() {\nloop:\n\tfor {\n\t\tHERE\n\t}\n}\n"),
        ("a.c", "int work(void) {\n    goto done;\ndone:\n    return HERE;\n}\n"),
    ],
)
def test_the_outline_finds_a_function(path, text):
    outline = Outline(path, f"before = 1\n{text}\nafter = 2\n")
    number = next(number for number, line in enumerate(outline.lines, 1) if "HERE" in line)
    assert [tuple(found) for found in outline.around(number)] == [("work", False, 2, 1 + text.count("\n"))]


@given(
    st.lists(st.sampled_from(["def f(", "  a,", ") {", "}", "", "\tx", "class A:", "  def g():", "# c"])),
    st.integers(0, 30),
)
def test_the_outline_stays_inside_any_text(lines, number):
    outline = Outline("a.js", "\n".join(lines))
    assert all(1 <= one.first <= one.last <= len(outline.lines) for one in outline.around(number))
