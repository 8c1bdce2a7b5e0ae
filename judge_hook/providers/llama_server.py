"""A script that serves one GGUF model on loopback, for as long as its stdin is open.

It reads one line of JSON settings, and answers with one that holds `address` or `error`.
It runs by its path, so it imports nothing of Judge's.
"""

import json
import os
import signal
import sys


def main() -> None:
    """Load the model, say where it listens, and end when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # after Ctrl-C, a run may wait for its replies
    wanted = json.loads(sys.stdin.readline())
    # OpenMP's threads spin while they wait, which on a busy machine is many times slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        import xllamacpp
    except ImportError as error:  # on Linux it needs the system's libgomp
        print(json.dumps({"error": f"llama.cpp cannot start: {error}"}))
        return

    settings = xllamacpp.CommonParams()
    settings.model.path = wanted["path"]
    settings.api_keys = [wanted["key"]]
    settings.n_ctx = wanted["context_tokens"]
    settings.n_parallel = 1
    settings.ctx_shift = False
    settings.warmup = False
    settings.verbosity = -1
    settings.cache_ram_mib = 0
    try:
        server = xllamacpp.Server(settings)
    except RuntimeError:
        problem = f"llama.cpp cannot load {wanted['path']}: not a GGUF model, or too little memory"
        print(json.dumps({"error": problem}))
        return

    print(json.dumps({"address": server.listening_address}), flush=True)
    sys.stdin.read()
    os._exit(0)  # an orderly exit crashes if llama.cpp is still computing


if __name__ == "__main__":
    main()
