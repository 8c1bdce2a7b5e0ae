"""Hostile text, and a reader that checks that a page holds nothing but text."""

import hashlib
from base64 import b64encode
from html.parser import HTMLParser

from hypothesis import strategies as st

HOSTILE = '::error::"><img src=x onerror=go()></style><script>`|[a](b)\x1b[2J\u202e\n::error::@all 设计'
_MARKUP = "` `` ``` \\ | * _ ~~ <b> </details> <!-- [a](http://b.c) ![a](b) www.b.c a@b.c @all #1 &amp; $x$"
_CONTROLS = ["\n", "\n\n# ", "\r", "\x1b[2J", "\u202e", "\x85", "\n::error::", "##[error]"]
hostile_texts = st.lists(
    st.sampled_from([*_MARKUP.split(), *_CONTROLS, " ", " `", "a", "é"]), max_size=10
).map("".join)
PAGE_TAGS = """html head meta title style body main header footer section div h1 h2 h3 p span strong b code
    pre ul li dl dt dd table thead tbody tr th td details summary label input svg g rect circle line text"""


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(source)
        self.text = "".join(text for _, text in self.texts)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append((self.elements[-1][0] if self.elements else "", data))

    def check_inert(self):
        assert {tag for tag, _ in self.elements} <= set(PAGE_TAGS.split())
        names = {name for _, attributes in self.elements for name in attributes}
        assert not [name for name in names if name in ("src", "href", "style") or name.startswith("on")]
        (style,) = [text for tag, text in self.texts if tag == "style"]
        assert "url(" not in style and "@import" not in style
        digest = b64encode(hashlib.sha256(style.encode()).digest()).decode()
        (policy,) = [attributes["content"] for _, attributes in self.elements if "http-equiv" in attributes]
        assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
        assert "\x1b" not in self.text and "\u202e" not in self.text
