"""The real llama.cpp, on a model that is real but too small to judge."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from judge_hook.core.progress import Progress
from judge_hook.github.api.runner import store_contents
from judge_hook.providers import registry
from judge_hook.providers.base import Message, ProviderFault, Request
from support.samples import GOOD, numbered


@pytest.mark.slow
@pytest.mark.xdist_group("engine")  # two at once fight over the cores
def test_the_embedded_engine_answers_within_the_schema(repo, tiny_model):
    repo.commit({"stats.py": GOOD})
    first = repo.check("--model", tiny_model)["rounds"][0]
    assert set(first["scores"]) == {"semantic", "pragmatic", "syntactic"}, first["fault"]
    assert first["usage"]["input_tokens"] > 200
    assert repo.check("--model", tiny_model)["rounds"][0]["usage"]["cached_calls"] == 1


@pytest.mark.parametrize(("file", "reason"), [("README.md", "provider_error"), ("absent.gguf", "no_model")])
def test_a_file_that_is_no_model(repo, file, reason):
    repo.commit({"stats.py": GOOD})
    assert repo.check("--model", f"local/{file}")["reasons"] == [reason]


class Hub(BaseHTTPRequestHandler):
    DATA = b"not a model" * 1000

    def do_HEAD(self):
        self.send_response(200 if self.path == "/owner/repo/resolve/main/m.gguf" else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(self.DATA).hexdigest())
        self.send_header("Content-Length", str(len(self.DATA)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.DATA)

    def log_message(self, *_):
        pass


def test_a_download_shows_progress_and_happens_once(repo, tmp_path):
    repo.commit({"stats.py": GOOD})
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path / "models")}
        first, second, absent = (
            repo.judge("check", "--model", f"local/owner/repo:{file}", env=env)
            for file in ("m.gguf", "m.gguf", "x")
        )
        hub.shutdown()
    assert "downloading m.gguf (once): 100%" in first.stderr
    assert store_contents(tmp_path)["new-model"], "the Action would not keep it"
    assert "downloading" not in second.output
    assert "llama.cpp cannot load" in second.stdout
    assert (absent.returncode, "cannot download x" in absent.stdout) == (2, True)


@pytest.mark.slow
@pytest.mark.xdist_group("engine")
def test_a_time_out_in_the_middle_of_a_computation_ends_cleanly(repo, tiny_model):
    repo.land({".judge.toml": "[timeouts]\nquick = 0.03"})
    repo.commit({"values.py": numbered(700)})
    done = repo.judge("check", "--model", tiny_model)
    assert (done.returncode, "[timeout]" in done.stdout) == (2, True), done.output


@pytest.mark.slow
@pytest.mark.xdist_group("engine")
def test_the_engine_ends_with_its_provider_and_its_crash_is_a_fault(tiny_model):
    provider = registry.connect(tiny_model)
    provider.prepare(Progress())
    engine = provider._server._child
    del provider
    assert engine.poll() is not None

    provider = registry.connect(tiny_model)
    provider.prepare(Progress())
    provider._server._child.kill()
    provider._server._child.wait()
    with pytest.raises(ProviderFault, match="crashed"):
        provider.complete(Request("Judge it.", [Message("user", "A change.")], {}), 30)
