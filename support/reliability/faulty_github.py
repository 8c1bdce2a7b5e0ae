"""A GitHub that fails at random."""

import random

from support.github.stand_in import StandIn


class FaultyGitHub(StandIn):
    """Refuses, garbles or drops a share `rate` of the requests, and counts them."""

    rate, count = 0.0, 0
    chance = random.Random(0)

    def _strikes(self, rate: float) -> bool:
        struck = self.chance.random() < rate
        self.count += struck
        return struck

    def answer(self, request, headers):
        if not self._strikes(self.rate):
            return super().answer(request, headers)
        if self.chance.random() < 0.5:
            super().answer(request, headers)  # it takes effect, and only the reply is lost
        refusals = [(status, {"message": "no"}, {}) for status in (401, 403, 404, 410, 422, 500, 502, 503)]
        limits = [(403, {"message": "rate limit"}, {"Retry-After": wait}) for wait in ("0", "3600")]
        nonsense = [(200, body, {}) for body in (None, {}, "text", [None], [{}])]
        if not (fault := self.chance.choice([*refusals, *limits, *nonsense, None, None])):
            raise ConnectionAbortedError
        return fault

    def git(self, *request):
        return (502, b"", {}) if self._strikes(self.rate / 20) else super().git(*request)

    def handle_error(self, *_):
        """A dropped connection is one of the faults."""
