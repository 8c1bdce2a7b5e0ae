"""Work out which hosts are a lock file's registries, from the file itself. Judge has no list of hosts."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from judge_hook.rules.common.locks.origins import Origin, count_addresses
from judge_hook.rules.common.locks.pins import Lock

_AddressesByName = Mapping[str, Collection[tuple[str, Origin]]]


class Service(NamedTuple):
    """Something that a registry serves, such as its index or its archives. Each may have its own host."""

    name: str
    pattern: str  # finds the addresses that belong to it
    is_per_package: bool  # each package has such an address; otherwise the file names it once

    def serves(self, address: str, origin: Origin) -> bool:
        """Say whether an address is of this kind. An account on a forge is no registry."""
        return not origin.is_account and bool(re.search(self.pattern, address))


_NPM_ARCHIVES = Service("npm", r"/-/.*\.tgz", is_per_package=True)
_YARN_ARCHIVES = _NPM_ARCHIVES._replace(name="Yarn")  # it reaches npm's registry under another name
_DENO_ARCHIVES = _NPM_ARCHIVES._replace(name="Deno's packages", is_per_package=False)
_DENO_MODULES = Service("Deno's modules", r"\.(?:[cm]?[jt]sx?|json)$", is_per_package=False)
_PYTHON_ARCHIVES = Service("Python's files", r"\.(?:whl|tar\.gz|zip)$", is_per_package=True)
_PYTHON_INDEX = Service("Python's index", r"/simple/?$", is_per_package=False)
_CONDA_ARCHIVES = Service("conda", r"\.(?:conda|tar\.bz2)$", is_per_package=True)
_GEMS = Service("Bundler", "", is_per_package=False)

# Other kinds of lock file leave their usual registry unnamed, so any address in them is an exception.
SERVICES: dict[str, tuple[Service, ...]] = {
    "package-lock.json": (_NPM_ARCHIVES,),
    "npm-shrinkwrap.json": (_NPM_ARCHIVES,),
    "yarn.lock": (_YARN_ARCHIVES,),
    "pnpm-lock.yaml": (_NPM_ARCHIVES,),
    "bun.lock": (_NPM_ARCHIVES,),
    "bun.lockb": (_NPM_ARCHIVES,),
    "deno.lock": (_DENO_MODULES, _DENO_ARCHIVES),
    "pdm.lock": (_PYTHON_ARCHIVES,),
    "uv.lock": (_PYTHON_ARCHIVES, _PYTHON_INDEX),
    "pylock.toml": (_PYTHON_ARCHIVES, _PYTHON_INDEX),
    "pixi.lock": (_CONDA_ARCHIVES, _PYTHON_ARCHIVES, _PYTHON_INDEX),
    "Pipfile.lock": (_PYTHON_INDEX,),
    "Cargo.lock": (Service("Cargo", "", is_per_package=True),),
    "pubspec.lock": (Service("Dart", "", is_per_package=True),),
    "Gemfile.lock": (_GEMS,),
    "gems.locked": (_GEMS,),
    "Podfile.lock": (Service("CocoaPods", "", is_per_package=False),),
}


def agreed_registries(name: str, lock: Lock, earlier: _AddressesByName) -> set[str]:
    """Return the places that most of a lock file's entries agree on.

    `earlier` holds the addresses in the base's lock files. A service that they use has a registry
    already, and the new file has no say in it.
    """
    addresses = count_addresses(lock.fetching_text)
    packages = len({(pin.package, pin.version) for pin in lock.pins})
    agreed = set()
    for service in SERVICES.get(name, ()):
        if _is_in_use(service, earlier):
            continue
        votes = Counter[str]()
        for (address, origin), count in addresses.items():
            if service.serves(address, origin):
                votes[origin.place] += count
        # A package without an address comes from the usual registry, and so votes against any named one.
        voters = max(votes.total(), packages) if service.is_per_package else votes.total()
        agreed |= {place for place, count in votes.items() if 2 * count > voters}
    return agreed


def _is_in_use(service: Service, earlier: _AddressesByName) -> bool:
    for name, addresses in earlier.items():
        if service in SERVICES.get(name, ()) and any(service.serves(*entry) for entry in addresses):
            return True
    return False
