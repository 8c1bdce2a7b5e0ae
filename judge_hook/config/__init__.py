"""`.judge.toml`: its keys, a file per table, and how it is read."""

from judge_hook.config.loading import CONFIG_FILE, load_config
from judge_hook.config.settings import Config

__all__ = ["CONFIG_FILE", "Config", "load_config"]
