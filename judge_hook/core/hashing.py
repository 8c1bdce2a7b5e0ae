"""The one hash that names stored things: cache entries, receipts and runs."""

import hashlib
import json


def hash_of(*parts: object) -> str:
    """Hash any values that JSON can hold, to 64 hex digits.

    Stored files are named by it, so the result for given parts must never change.
    """
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
