"""Fake secrets, built at run time so that no scanner finds one in this repository."""

import random
import string

from judge_hook.secrets.finding import find_secrets


def noise(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def github_token(seed=0):
    return "ghp_" + noise(36, seed)


def private_key(seed=0):
    body = [noise(64, (seed * 100) + line) for line in range(12)] + [noise(22, seed) + "=="]
    fence = "-----{} RSA PRIVATE" + " KEY-----"
    return "\n".join([fence.format("BEGIN"), *body, fence.format("END")]) + "\n"


def is_hidden(secret, text):
    """Whether no 8 characters in a row of the secret are in the text."""
    return not any(secret[start : start + 8] in text for start in range(max(len(secret) - 7, 1)))


def aws_key_id(seed=0):
    return "AKIA" + noise(16, seed, string.ascii_uppercase + "234567")


def certain_kinds(text):
    """The kinds of the secrets in a text that would block."""
    return [secret.kind for secret in find_secrets(text) if secret.certain]
