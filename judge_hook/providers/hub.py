"""Download a model's file from Hugging Face, once."""

from pathlib import Path

from judge_hook.core.progress import Progress
from judge_hook.providers.base import ProviderFault


def download(repository: str, file: str, progress: Progress) -> Path:
    """Return the file in Hugging Face's cache, and fetch it first if it is not there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    class EveryTenth(tqdm):  # type: ignore[misc]
        """Shows progress as whole lines, which also reach a log and get past pre-commit."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)
            self.tenths = -1

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if not self.total:
                return
            tenths = int(10 * self.n / self.total)
            if tenths > self.tenths:
                self.tenths = tenths
                progress.say(f"downloading {file} (once): {10 * tenths}% of {self.total / 1e6:,.0f} MB")

    try:
        cached = try_to_load_from_cache(repository, file)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(repository, file, tqdm_class=EveryTenth))
    except Exception as error:  # the hub's client raises its transport's errors as well as its own
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ProviderFault(f"cannot download {file} from {repository}: {cause}", retry=False) from None
