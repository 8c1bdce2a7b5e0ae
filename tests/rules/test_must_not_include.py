CONFIG = '[rules]\nmust_not_include = ["console.log("]'


def test_forbidden_text_counts_only_where_the_change_brings_it(said):
    before = {"old.js": "console.log(1)\n"}
    assert said(before, {".judge.toml": CONFIG}, CONFIG) == {"review sensitive"}
    assert said(before, {"old.js": "console.log(2)\n"}, CONFIG) == set()
    assert said(before, {"new.js": "Console.Log(3)\n"}, CONFIG) == {"block forbidden:console.log("}
