"""Notebooks are read as their cells, at their real lines."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.git.notebooks import cell_lines
from judge_hook.git.sources import files_change, text_change
from judge_hook.judges.chunks import excerpt_of
from support.changes import change_of, code_cell, notebook, plot
from support.samples import BAD, BUG, GOOD, numbered

lines = st.sampled_from(["", "x = 1", '"source": ["a"]', "\\", "é\u2028", "]", "# %% cell (code)"])
sources = st.lists(lines, max_size=5).map(lambda chosen: [f"{line}\n" for line in chosen])
decoys = st.sampled_from(
    [{}, {"source": "elsewhere"}, {"note": '"source": 1'}, {"a": {"source": {"source": 1}}}]
)
json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cells", "source", "metadata", "kernelspec", "tags"]), inner)
    ),
)


@given(
    st.lists(st.tuples(sources, decoys), max_size=4),
    st.sampled_from([None, 1, 2]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_every_line_of_every_cell_is_found_where_it_stands(cells, indent, newline):
    saved = [{"cell_type": "code", "metadata": decoy, "source": source} for source, decoy in cells]
    text = notebook(*saved, indent=indent).replace("\n", newline)
    found = [line for line in cell_lines(text) if line.cell and not line.is_heading]
    expected = [(index, line[:-1]) for index, (source, _) in enumerate(cells, 1) for line in source]
    assert [(line.cell, line.text) for line in found] == expected
    assert all(json.dumps(line.text + "\n") in text.split("\n")[line.number - 1] for line in found)


@given(json_values | st.fixed_dictionaries({"cells": st.lists(json_values, max_size=2)}))
def test_any_json_is_a_notebook_or_none(value):
    found = cell_lines(json.dumps(value))
    assert found is None or len([line for line in found if line.is_heading]) == len(value["cells"])


@given(st.integers(0, 200), st.text(max_size=3))
def test_a_damaged_notebook_loses_no_line(position, damage):
    text = notebook(code_cell(BAD))
    text = text[:position] + damage + text[position:]
    found = cell_lines(text)
    assert found is None or BUG not in text or any(BUG in line.text for line in found)


def test_an_edit_is_shown_under_its_cell():
    first = code_cell("# Study", kind="markdown")
    before = notebook(first, code_cell(numbered(9) + GOOD, plot(500)))
    after = notebook(code_cell("1"), first, code_cell(numbered(9) + BAD, plot(500, seed=1)))
    (file,) = change_of({"a.ipynb": before}, {"a.ipynb": after}).judged
    assert [line.text for line in file.added] == ["# %% cell 1 (code)", "1", BAD.split("\n")[1]]
    assert file.hunks[-1].lines[0].text == "# %% cell 3 (code)"
    assert BUG in after.split("\n")[file.added[-1].number - 1]
    assert "image/png" not in excerpt_of(file).render()


def test_new_outputs_alone_need_no_judge_but_a_new_tag_does():
    before = {"a.ipynb": notebook(code_cell(GOOD))}
    assert (
        change_of(before, {"a.ipynb": notebook(code_cell(GOOD, plot(99)))}).files[0].skipped
        == "notebook outputs"
    )
    tagged = code_cell(GOOD) | {"metadata": {"tags": ["skip-execution"]}}
    assert "skip-execution" in change_of(before, {"a.ipynb": notebook(tagged)}).judged[0].added_text


@pytest.mark.parametrize("text", [BAD, notebook(code_cell(BAD))[:-9], json.dumps({"worksheets": [BAD]})])
def test_what_is_no_notebook_is_read_as_it_is(text):
    (file,) = change_of({"a.ipynb": notebook(code_cell(GOOD))}, {"a.ipynb": text}).judged
    assert BUG in file.added_text and not file.is_cells


def test_rules_get_the_whole_file_as_it_is_saved():
    text = notebook(code_cell(BAD, plot(99)))
    added, deleted = change_of({}, {"a.ipynb": text}), change_of({"a.ipynb": text}, {"a.ipynb": None})
    assert added.new_text(added.files[0]) == deleted.old_text(deleted.files[0]) == text
    assert BAD.strip() in deleted.files[0].removed_text


def test_a_notebook_in_a_file_or_in_a_diff(tmp_path):
    text = notebook(code_cell(BAD, plot(99)))
    (tmp_path / "a.ipynb").write_text(text)
    rows = "".join(f"+{line}\n" for line in text.splitlines())
    patch = f"--- /dev/null\n+++ b/a.ipynb\n@@ -0,0 +1,{text.count(chr(10))} @@\n{rows}"
    for change in (files_change([tmp_path / "a.ipynb"], tmp_path), text_change(patch)):
        assert change.files[0].added_text.endswith(BAD.strip())
        assert "image/png" in next(change.versions()).text
