"""The command's own process: what it leaves unloaded, and how it ends."""

import subprocess
import sys


def run(code):
    code = f"from judge_hook.cli.process import *\n{code}"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_a_quick_exit_still_cleans_up_and_writes_all_output(tmp_path):
    done = run(
        "import tempfile\n"
        f"folder = tempfile.TemporaryDirectory(dir={str(tmp_path)!r})\n"
        "atexit.register(print, 'last', end='')\n"
        "print('first', end=' ')\n"
        "exit_quickly(2)"
    )
    assert (done.returncode, done.stdout) == (2, "first last")
    assert not list(tmp_path.glob("tmp*"))


def test_requests_reads_utf8_quietly_without_its_encoding_guesser():
    done = run(
        "skip_unused_library_parts()\n"
        "import io, requests\n"
        "response = requests.Response()\n"
        "response.raw = io.BytesIO(b'caf\\xc3\\xa9')\n"
        "print(ascii(response.text), sys.modules['charset_normalizer'])"
    )
    assert (done.stdout.strip(), done.stderr) == ("'caf\\xe9' None", "")
