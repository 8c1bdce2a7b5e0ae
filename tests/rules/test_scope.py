def test_scope_covers_both_ends_of_a_move(found):
    before, after = {"old/a.txt": "a\n"}, {"old/a.txt": None, "src/a.txt": "a\n", "b.bin": b"\0\1"}
    for findings in (
        found(before, after, scope=["./src/"]),
        found(before, after, '[rules]\nscope = ["src/**"]'),
    ):
        assert {(one.rule, one.path) for one in findings} == {("scope", "old/a.txt"), ("scope", "b.bin")}
