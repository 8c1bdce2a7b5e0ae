"""llama.cpp inside this process, on a GGUF file that is downloaded once."""

import os
import threading
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from judge_hook.core.progress import Progress
from judge_hook.providers.base import OWN_HARDWARE, Completion, NoModel, Provider, ProviderFault, Request
from judge_hook.providers.chat import ChatCompletions

DEFAULT_MODEL = "unsloth/Qwen3.5-4B-GGUF:Qwen3.5-4B-Q4_K_M.gguf"
INSTALL_THE_EXTRA = "install Judge with its `local` extra, or use the pre-commit hook id `judge-local`"
CONTEXT_TOKENS = 24_576
_SETTINGS = {"max_tokens": 2000, "temperature": 0.2, "chat_template_kwargs": {"enable_thinking": False}}


def source_of(name: str) -> Path | tuple[str, str]:
    """A file here, or a repository on Hugging Face and a file in it."""
    repository, colon, file = (name or DEFAULT_MODEL).partition(":")
    return (repository, file) if colon and repository.count("/") == 1 else Path(name).expanduser()


class Local(Provider):
    capacity = OWN_HARDWARE

    def __init__(self, name: str) -> None:
        if not find_spec("xllamacpp"):
            raise NoModel(INSTALL_THE_EXTRA)
        name = name or DEFAULT_MODEL
        self.model, self.endpoint = f"local/{name}", "local"
        self._source = source_of(name)
        if isinstance(self._source, Path):
            if not self._source.is_file():
                raise NoModel(
                    f"there is no model file {name}; name one as local/PATH.gguf or local/OWNER/REPO:FILE"
                )
            status = self._source.stat()
            self.endpoint = f"local:{status.st_size}:{status.st_mtime_ns}"
        self._lock = threading.Lock()
        self._client: ChatCompletions | None = None
        self._failure: ProviderFault | None = None

    def prepare(self, progress: Progress) -> None:
        with self._lock:
            if self._failure:
                raise self._failure
            if self._client:
                return
            try:
                path = self._source if isinstance(self._source, Path) else download(*self._source, progress)
                progress.status(f"loading {path.name}")
                self._client = self._serve(path)
            except ProviderFault as fault:
                self._failure = fault
                raise

    def _serve(self, path: Path) -> ChatCompletions:
        """Asked over its loopback port, since closing the connection is the one way to stop a generation."""
        # OpenMP's threads spin while they wait, which on a busy machine is many times slower.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        try:
            import xllamacpp
        except ImportError as error:  # on Linux it needs the system's libgomp
            raise ProviderFault(f"llama.cpp cannot start: {error}", retry=False) from None

        key = os.urandom(24).hex()
        settings = xllamacpp.CommonParams()
        settings.model.path = str(path)
        settings.api_keys = [key]
        settings.n_ctx, settings.n_parallel, settings.ctx_shift = CONTEXT_TOKENS, 1, False
        settings.warmup, settings.verbosity, settings.cache_ram_mib = False, -1, 0
        try:
            self._server = xllamacpp.Server(settings)
        except RuntimeError:
            raise ProviderFault(
                f"llama.cpp cannot load {path}: not a GGUF model, or too little memory"
            ) from None
        return ChatCompletions(self.model, f"{self._server.listening_address}/v1", key, _SETTINGS)

    def complete(self, request: Request, timeout: float) -> Completion:
        assert self._client, "prepare() comes first"
        completion = self._client.complete(replace(request, schema=_bounded(request.schema)), timeout)
        completion.usage.cost = 0
        return completion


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
        limits |= {"items": _bounded(schema["items"], field), "maxItems": 3}
    if "string" in kinds:
        limits["maxLength"] = 1500 if field in ("script", "reproducer") else 300
    if "integer" in kinds:
        limits |= {"minimum": 0, "maximum": 100 if field == "p_correct" else 999_999}
    return schema | limits


def download(repository: str, file: str, progress: Progress) -> Path:
    """The file from Hugging Face's cache, fetched first if it is not there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    class EveryTenth(tqdm):  # type: ignore[misc]
        """Whole lines, which also reach a log and get past pre-commit."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)
            self.tenths = -1

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total and (tenths := int(10 * self.n / self.total)) > self.tenths:
                self.tenths = tenths
                progress.say(f"downloading {file} (once): {10 * tenths}% of {self.total / 1e6:,.0f} MB")

    try:
        cached = try_to_load_from_cache(repository, file)
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(repository, file, tqdm_class=EveryTenth)
        )
    except Exception as error:  # the hub's client raises its transport's errors as well as its own
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ProviderFault(f"cannot download {file} from {repository}: {cause}", retry=False) from None
