from judge_hook.core.fence import fenced
from judge_hook.providers.base import Message
from support.tokens import github_token


def test_a_message_keeps_its_tags_whole_beside_a_secret():
    for number in range(40):
        section = fenced("task", f"Rotate secret {number}: {github_token()}\nand the new API key is:")
        sent = Message("user", section).text.split("\n")
        assert (sent[0], sent[-1]) == (section.split("\n")[0], section.split("\n")[-1])
        assert github_token() not in sent[1]
