import html

import cmarkgfm
from hypothesis import given

from judge_hook.core.text import printable
from judge_hook.render.markdown_text import code_block, plain
from support.pages import hostile_texts


def as_read(markdown):
    return html.unescape(cmarkgfm.github_flavored_markdown_to_html(markdown)).replace("\u200b", "").strip()


@given(hostile_texts)
def test_escaped_text_reads_the_same(text):
    expected = printable(" ".join(text.split()))
    assert as_read(f"a {plain(text)}") == f"<p>{f'a {expected}'.strip()}</p>"


def test_a_script_can_be_copied_from_its_block():
    script = "cat <<'END'\n```\n\t</pre> [a](b) @all\nEND"
    assert as_read(code_block(script)) == f"<pre><code>{script}\n</code></pre>"
