from hypothesis import given

from judge_hook.github.api.runner import command
from support.github.texts import texts


@given(texts("\n", "\r", "::", ",", "%0A", "##["), texts("\n", "::", ",", "%"))
def test_no_text_ends_a_workflow_command(message, path):
    line = command("error", message, file="a" + path)
    assert len(line.splitlines()) == 1 and "##[" not in line
    assert not {":", ","} & set(line.split("::")[1])
