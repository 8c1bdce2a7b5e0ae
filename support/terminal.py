"""A person who answers questions."""

from judge_hook.onboarding import questions


def answers(monkeypatch, *lines):
    """A terminal on which the user types these lines, and then Ctrl-D."""
    typed = list(lines)

    def read(prompt):
        print(prompt)
        if not typed:
            raise EOFError
        return typed.pop(0)

    monkeypatch.setattr("builtins.input", read)
    monkeypatch.setattr(questions, "can_ask", lambda: True)
