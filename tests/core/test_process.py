import pytest

from judge_hook.core.process import run


def shell(script, folder, **limits):
    limits = {"timeout": 30} | limits
    return run(["/bin/sh", "-c", script], folder=folder, environment={"GIVEN": "yes"}, **limits)


def test_a_program_gets_its_input_and_only_the_given_variables(tmp_path):
    done = shell('read line; echo "$line $GIVEN [$HOME]"; pwd >&2; exit 3', tmp_path, stdin="in\n")
    assert done == (3, "in yes []\n", f"{tmp_path}\n", None)


@pytest.mark.parametrize(
    ("script", "limits", "exceeded"),
    [
        ("echo so far; while :; do :; done", {"timeout": 1}, "time"),
        ("while :; do echo so far; done", {"max_output_bytes": 7}, "output"),
    ],
)
def test_a_program_that_is_stopped_keeps_its_output(tmp_path, script, limits, exceeded):
    assert shell(script, tmp_path, **limits) == (None, "so far\n", "", exceeded)
