"""What the judges are given when a change is bulky."""

from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.change import Change, FileChange
from judge_hook.judges.fitting import Budget, fit
from support.changes import change_of, minified, picture, table
from support.samples import BAD, BUG, numbered
from support.tokens import private_key

SMALL = Budget(chunks=2, chunk_chars=5000)
USUAL = Budget(chunks=12, chunk_chars=120_000)


def fitted(files, budget):
    result = fit(Change([FileChange.of_text(path, text) for path, text in files.items()]), budget)
    return result, "\n".join(excerpt.render() for chunk in result.chunks for excerpt in chunk)


def test_small_data_is_read_and_bulky_data_is_set_aside():
    result, text = fitted({"big.csv": table(5000), "small.csv": table(5), "z.py": BAD}, USUAL)
    assert (result.unread, result.is_too_large) == ({"big.csv": "data"}, False)
    assert BUG in text and "Town 4" in text


def test_many_small_tables_share_one_allowance():
    result, text = fitted({f"{n}.csv": table(100) for n in range(100)} | {"z.py": BAD}, USUAL)
    assert set(result.unread.values()) == {"data"} and BUG in text and len(text) < 50_000


def test_code_comes_before_prose_and_vendored_code():
    files = {
        "a.md": numbered(100),
        "b.yml": numbered(100),
        "vendor/c.py": numbered(100),
        "z.py": numbered(99),
    }
    result, _ = fitted(files, SMALL)
    assert result.unread == {"a.md": "too large", "vendor/c.py": "too large"}
    assert "a.md, vendor/c.py" in result.notes[0]


def test_the_first_part_of_code_that_does_not_fit_is_read():
    result, text = fitted({"a.md": numbered(100), "big.py": BAD + numbered(999), "c.md": "Hello\n"}, SMALL)
    assert result.unread == {"a.md": "too large", "big.py": "too large"}
    assert BUG in text and "Hello" in text and "only its first part" in text


def test_a_key_is_masked_even_where_the_cut_falls_inside_it():
    key = private_key()
    for padding in range(150, 230, 10):
        _, text = fitted({"big.py": numbered(padding) + key + numbered(999)}, SMALL)
        assert not any(line in text for line in key.split("\n")[1:-2])


def test_the_lines_beside_one_that_is_too_long_are_read():
    result, text = fitted({"a.py": "x" * 9000 + "\n" + BAD, "b.py": "y" * 9000}, SMALL)
    assert result.unread == {"a.py": "too large", "b.py": "too large"}
    assert BUG in text and "b.py" not in text


def test_data_within_code_is_cut_short():
    files = {
        "page.html": f'<img src="data:image/png;base64,{picture(200_000)}" onclick="{BUG}">',
        "font.c": "int font[] = {\n" + "0x1f, 0x2e, -3,\n" * 9000 + "};\nrun(font);\n",
        "dump.sql": "INSERT INTO a (b, c) VALUES (1, 'it''s');\n" * 9000 + "DROP TABLE b;\n",
        "dist/wrapped.js": ("a=b(c,d);" * 60 + "\n") * 900 + "a=1\n",
        "lib.min.js": minified(9000) + "steal();\n",
    }
    result, text = fitted(files, SMALL)
    assert not result.unread and "were not shown" in result.notes[0]
    assert all(code in text for code in (BUG, "9003 +run(font)", "DROP TABLE b", "steal()"))


def test_code_does_not_pass_for_rows_of_values():
    rows = "INSERT INTO a VALUES (1);\n" * 400
    _, text = fitted({"a.sql": f"{rows}INSERT INTO a VALUES (1); DROP TABLE b;\n{rows}"}, USUAL)
    assert "DROP TABLE b" in text
    result, _ = fitted({"a.js": f'eval(atob("{picture(200_000)}"))'}, USUAL)
    assert result.is_too_large


def test_context_does_not_bring_back_what_was_cut():
    before = "def font():\n    return [\n    ]\n"
    change = change_of({"a.py": before}, {"a.py": before.replace("[\n", "[\n" + "        1, 2,\n" * 400)})
    (chunk,) = fit(change, USUAL).chunks
    assert chunk[0].render().count("1, 2,") == 20


files = st.tuples(st.sampled_from(["py", "md", "yml"]), st.lists(st.integers(1, 3000), max_size=12))


@given(st.lists(files, max_size=8), st.integers(1, 4), st.integers(1000, 6000))
def test_each_file_is_shown_whole_or_listed(shapes, chunks, chunk_chars):
    texts = {
        f"{index}.{suffix}": "".join(f"f{index} {'x' * length}\n" for length in lengths)
        for index, (suffix, lengths) in enumerate(shapes)
    }
    result, _ = fitted(texts, Budget(chunks, chunk_chars))
    assert len(result.chunks) <= chunks
    parts = [part for chunk in result.chunks for part in chunk]
    for path, text in texts.items():
        lines = [line.text for part in parts if part.path == path for run in part.runs for line in run]
        assert path in result.unread or lines == text.splitlines()
        assert path in result.unread or any(part.path == path for part in parts)
