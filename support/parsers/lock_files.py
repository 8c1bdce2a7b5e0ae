"""A small lock file of each kind."""

import json

OLD_HASH, NEW_HASH = "a1" * 32, "b2" * 32
TARBALL = "https://npm.example.com/left/-/left-VERSION.tgz"
NPM_ENTRY = {"version": "VERSION", "resolved": TARBALL, "integrity": "sha512-HASH"}
WHEEL = "https://files.example.com/packages/left-VERSION.whl"
PACKAGE = '[[package]]\nname = "left"\nversion = "VERSION"\n'


def as_json(value):
    return json.dumps(value, indent=2) + "\n"


# One package each, with VERSION and HASH to fill in.
LOCKS = {
    "package-lock.json": as_json({"packages": {"": {"name": "app"}, "node_modules/left": NPM_ENTRY}}),
    "npm-shrinkwrap.json": as_json({"dependencies": {"up": {"dependencies": {"left": NPM_ENTRY}}}}),
    "yarn.lock": f'left@^1, left@~1:\n  version "VERSION"\n  resolved "{TARBALL}"\n  integrity sha512-HASH\n',
    "berry/yarn.lock": '__metadata:\n  cacheKey: 8\n\n"left@npm:^1":\n  version: VERSION\n'
    '  resolution: "left@npm:VERSION"\n  checksum: HASH\n',
    "pnpm-lock.yaml": "packages:\n\n  '@up/left@VERSION':\n    resolution: {integrity: sha512-HASH}\n",
    "old/pnpm-lock.yaml": "packages:\n  /left/VERSION_up@2:\n    resolution:\n      integrity: sha512-HASH\n",
    "bun.lock": '{\n  "packages": {\n    "left": ["left@VERSION", "", {}, "sha512-HASH"],\n  }\n}\n',
    "deno.lock": as_json({"npm": {"left@VERSION": {"integrity": "sha512-HASH"}}}),
    "old/deno.lock": as_json({"npm": {"packages": {"left@VERSION": {"integrity": "sha512-HASH"}}}}),
    "poetry.lock": PACKAGE + 'files = [\n  {file = "left-VERSION.whl", hash = "sha256:HASH"},\n]\n',
    "old/poetry.lock": PACKAGE
    + '[metadata.files]\nleft = [{file = "left-VERSION.whl", hash = "sha256:HASH"}]\n',
    "pdm.lock": PACKAGE + f'files = [{{url = "{WHEEL}", hash = "sha256:HASH"}}]\n',
    "uv.lock": PACKAGE + f'sdist = {{ url = "{WHEEL}", hash = "sha256:HASH" }}\n',
    "pylock.toml": PACKAGE.replace("package", "packages")
    + f'wheels = [{{url = "{WHEEL}", hashes = {{sha256 = "HASH"}}}}]\n',
    "Pipfile.lock": as_json(
        {
            "_meta": {"sources": [{"url": "https://index.example.com/simple"}]},
            "default": {"left": {"hashes": ["sha256:HASH"], "version": "==VERSION"}, "app": {"path": "."}},
        }
    ),
    "Cargo.lock": PACKAGE + 'source = "registry+https://github.com/crates/index"\nchecksum = "HASH"\n',
    "old/Cargo.lock": '[metadata]\n"checksum left VERSION (registry)" = "HASH"\n',
    "go.sum": "example.com/left vVERSION h1:HASH=\n",
    "Gemfile.lock": "GEM\n  remote: https://gems.example.com/\n\nCHECKSUMS\n  left (VERSION) sha256=HASH\n",
    "composer.lock": as_json(
        {
            "packages": [
                {
                    "name": "up/left",
                    "version": "VERSION",
                    "dist": {"url": "https://api.github.com/repos/up/left/zipball", "reference": "HASH"},
                    "homepage": "http://left-VERSION.example",
                }
            ]
        }
    ),
    "packages.lock.json": as_json(
        {"dependencies": {"net8.0": {"Left": {"resolved": "VERSION", "contentHash": "HASH"}}}}
    ),
    "gradle/verification-metadata.xml": '<a xmlns="http://schema.example">\n'
    '<component group="up" name="left" version="VERSION">\n'
    '<artifact name="left.jar">\n<sha256 value="HASH"/>\n',
    "Package.resolved": as_json(
        {
            "pins": [
                {
                    "identity": "left",
                    "location": "https://github.com/up/left.git",
                    "state": {"revision": "HASH", "version": "VERSION"},
                }
            ]
        }
    ),
    "pubspec.lock": 'packages:\n  left:\n    description:\n      sha256: "HASH"\n      url: "https://dart.example.com"\n'
    '    version: "VERSION"\n',
    "mix.lock": '%{\n  "left": {:hex, :left, "VERSION", "HASH", [:mix], [], "hexpm"},\n}\n',
    ".terraform.lock.hcl": 'provider "up/left" {\n  version = "VERSION"\n'
    '  hashes = [\n    "zh:HASH",\n  ]\n}\n',
}


def filled(path, version="1.0.0", value=OLD_HASH):
    return LOCKS[path].replace("VERSION", version).replace("HASH", value)
