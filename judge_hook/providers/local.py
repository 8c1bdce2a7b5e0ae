"""The `local` provider: llama.cpp on this machine, with a GGUF file that is downloaded once."""

import threading
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from judge_hook.core.progress import Progress
from judge_hook.providers.base import OWN_HARDWARE, Completion, NoModel, Provider, ProviderFault, Request
from judge_hook.providers.chat import ChatCompletions
from judge_hook.providers.hub import download
from judge_hook.providers.llama import LlamaServer

DEFAULT_MODEL = "unsloth/Qwen3.5-4B-GGUF:Qwen3.5-4B-Q4_K_M.gguf"
INSTALL_THE_EXTRA = "install Judge with its `local` extra, or use the pre-commit hook id `judge-local`"
_SETTINGS = {"max_tokens": 2000, "temperature": 0.2, "chat_template_kwargs": {"enable_thinking": False}}


class HubFile(NamedTuple):
    """A file in a repository on Hugging Face."""

    repository: str
    file: str


def source_of(name: str) -> Path | HubFile:
    """Say where the model `local/NAME` comes from."""
    repository, colon, file = (name or DEFAULT_MODEL).partition(":")
    if colon and repository.count("/") == 1:
        return HubFile(repository, file)
    return Path(name).expanduser()


class Local(Provider):
    """A GGUF model, loaded when it is first asked. Raises NoModel if that could not work."""

    capacity = OWN_HARDWARE

    def __init__(self, name: str) -> None:
        if not find_spec("xllamacpp"):
            raise NoModel(INSTALL_THE_EXTRA)
        name = name or DEFAULT_MODEL
        self.model = f"local/{name}"
        self.endpoint = "local"
        self._source = source_of(name)
        if isinstance(self._source, Path):
            if not self._source.is_file():
                raise NoModel(
                    f"there is no model file {name}; name one as local/PATH.gguf or local/OWNER/REPO:FILE"
                )
            status = self._source.stat()
            self.endpoint = f"local:{status.st_size}:{status.st_mtime_ns}"  # a new file, new replies
        self._lock = threading.Lock()
        self._server: LlamaServer | None = None
        self._failure: ProviderFault | None = None

    def prepare(self, progress: Progress) -> None:
        """Download and load the model. If that has failed once, it is not tried again."""
        with self._lock:
            if self._failure:
                raise self._failure
            if self._server:
                return
            try:
                path = self._model_file(progress)
                progress.status(f"loading {path.name}")
                self._server = LlamaServer(path)
            except ProviderFault as fault:
                self._failure = fault
                raise

    def _model_file(self, progress: Progress) -> Path:
        if isinstance(self._source, Path):
            return self._source
        return download(self._source.repository, self._source.file, progress)

    def complete(self, request: Request, timeout: float) -> Completion:
        """Send the request to the local llama.cpp server.

        It goes over loopback, since closing the connection is what stops a generation.
        """
        server = self._server
        assert server, "prepare() comes first"
        if server.has_ended:
            raise server.crash()
        client = ChatCompletions(self.model, f"{server.address}/v1", server.key, _SETTINGS)
        completion = client.complete(replace(request, schema=_bounded(request.schema)), timeout)
        return completion._replace(usage=completion.usage.model_copy(update={"cost": 0}))


def _bounded(schema: dict[str, Any], field: str = "") -> dict[str, Any]:
    """Limit every list, text and number in a schema.

    Small models can repeat themselves until they are cut off. The grammar makes them finish.
    """
    if "anyOf" in schema:
        return schema | {"anyOf": [_bounded(choice, field) for choice in schema["anyOf"]]}
    if "enum" in schema:
        return schema
    kind = schema.get("type")
    kinds = kind if isinstance(kind, list) else [kind]
    limits: dict[str, object] = {}
    if "properties" in schema:
        limits["properties"] = {name: _bounded(part, name) for name, part in schema["properties"].items()}
    if "items" in schema:
        limits["items"] = _bounded(schema["items"], field)
        limits["maxItems"] = 12 if field == "requirements" else 3
    if "string" in kinds:
        limits["maxLength"] = 1500 if field in ("script", "reproducer") else 300
    if "integer" in kinds:
        limits |= {"minimum": 0, "maximum": 100 if field == "p_correct" else 999_999}
    return schema | limits
