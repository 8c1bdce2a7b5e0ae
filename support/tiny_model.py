from pathlib import Path

FILE = Path(__file__).parent.parent / ".cache" / "smollm2-135m.gguf"


def tiny_model() -> Path:
    """A real model that speaks the protocol and cannot judge. Built on first use."""
    if not FILE.exists():
        import tempfile

        from support import tiny_gguf

        FILE.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FILE.parent) as folder:
            tiny_gguf.main(f"{folder}/model.gguf")
            Path(folder, "model.gguf").replace(FILE)
    return FILE
