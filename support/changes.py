"""Changes read from real commits, and the bulky files that they may hold."""

import base64
import json
import random
import subprocess
import tempfile
from typing import NamedTuple

from judge_hook.git.coverage import mark_skipped
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change


class Executable(NamedTuple):
    """The content of a file that may be run."""

    text: str


def commit_pair(before, after):
    """Make a repository in the current folder whose last commit turns `before` into `after`.

    None deletes a file.
    """
    folder = tempfile.mkdtemp(dir=".")
    subprocess.run(["git", "init", "-q", "-b", "main", "--template=", folder], check=True)
    stream = b""
    for files in (before, after):
        stream += b"commit refs/heads/main\ncommitter dev <dev@example.com> 1 +0000\n" + _data("Do the work")
        for path, content in files.items():
            if content is None:
                stream += f"D {path}\n".encode()
            elif isinstance(content, Executable):
                stream += f"M 100755 inline {path}\n".encode() + _data(content.text)
            else:
                stream += f"M 100644 inline {path}\n".encode() + _data(content)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    return folder


def change_of(before, after, exclude=()):
    """Return that commit's change, with the files marked that are set aside."""
    change = range_change(Repository(commit_pair(before, after)), "main")
    return mark_skipped(change, exclude, change.before)


def _data(content):
    content = content if isinstance(content, bytes) else content.encode()
    return b"data %d\n%s\n" % (len(content), content)


def notebook(*cells, indent=1):
    """Write a notebook as Jupyter saves it."""
    metadata = {"kernelspec": {"name": "python3"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, indent=indent) + "\n"


def code_cell(source, *outputs, kind="code"):
    """Make a cell of a notebook."""
    return {"cell_type": kind, "metadata": {}, "outputs": outputs, "source": source.splitlines(keepends=True)}


def picture(size, seed=0):
    """Return about `size` characters of base64."""
    return base64.b64encode(random.Random(seed).randbytes(size * 3 // 4)).decode()


def plot(size, seed=0):
    """Make a cell's output that holds a picture."""
    return {"output_type": "display_data", "data": {"image/png": picture(size, seed)}, "metadata": {}}


def minified(functions=300):
    """Return a library as a minifier writes it."""
    body = "".join(f"function f{n}(a,b){{return a?b+{n}:g(a,b)}};" for n in range(functions))
    return f"/*! widgets 1.0\n * MIT licence\n */\n{body}\n//# sourceMappingURL=widgets.js.map\n"


def table(rows, delimiter=","):
    """Return a table with a header."""
    lines = [("id", "town", "price"), *((str(n), f"Town {n}", f"{n}.5") for n in range(rows))]
    return "".join(delimiter.join(line) + "\n" for line in lines)
