"""Label the judges' comments with the thesaurus terms that occur in them.

This runs once the verdict is settled, so it cannot change one.
"""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property

from judge_hook.audit.terms.thesaurus import Term, Thesaurus, built_in_terms, parse_terms
from judge_hook.config.terms import TermsConfig
from judge_hook.core.change import Files
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Round

VERDICTS = "judge-verdicts"


class Terms:
    """The built-in terms and those of the config."""

    def __init__(self, config: TermsConfig, policy: Files) -> None:
        self._config = config
        self._policy = policy

    @cached_property
    def thesaurus(self) -> Thesaurus:
        """The terms of all term files."""
        if not self._config.files:
            return _built_in_thesaurus()
        return Thesaurus([*_built_in_thesaurus(), *self._own_terms()])

    def _own_terms(self) -> Iterator[Term]:
        for path in self._config.files:
            data = self._policy.read(posixpath.normpath(path))
            if data is None:
                raise JudgeError(f"there is no term file {path}")
            concept = posixpath.splitext(posixpath.basename(path))[0]
            terms = list(parse_terms(concept, data))
            if not terms:
                raise JudgeError(f"{path} lists no terms; it needs a line such as `synonyms:: slow, laggy`")
            yield from terms

    def thesaurus_for(self, text: str | None) -> Thesaurus:
        """Return the thesaurus for matching this text, extended by terraphim-cli if the config enables that.

        The extra terms are those that terraphim-cli finds in the text, or all of its terms if `text` is None.
        """
        if not self._config.terraphim:
            return self.thesaurus
        from judge_hook.audit.terms.terraphim_cli import terms_of

        return Thesaurus([*terms_of(text), *self.thesaurus])

    def enrich(self, rounds: Sequence[Round], dimensions: Collection[str]) -> list[str]:
        """Set each round's `terms`, and normalise its defects' dimensions to the rubric's names.

        Errors are returned as notes, not raised.
        """
        replied = [round_ for round_ in rounds if round_.verdict]
        if not replied:
            return []
        try:
            return self._enrich(replied, dimensions)
        except Exception as error:  # the verdict is settled, and must not be lost over a label
            return [f"no terms were matched: {type(error).__name__}: {error}"]

    def _enrich(self, rounds: Sequence[Round], dimensions: Collection[str]) -> list[str]:
        notes = []
        try:
            thesaurus = self.thesaurus_for("\n".join(map(wording, rounds)))
        except JudgeError as error:
            notes.append(f"only the built-in terms were matched: {error}")
            thesaurus = _built_in_thesaurus()
        for round_ in rounds:
            for defect in round_.improvements:
                defect.dimension = dimension_for(defect.dimension, dimensions, thesaurus)
            round_.terms = labels(round_, thesaurus)
        return notes


@cache  # `eval` has a `Terms` for each case
def _built_in_thesaurus() -> Thesaurus:
    return Thesaurus(built_in_terms())


def wording(round_: Round) -> str:
    """Return the text to search for terms: a round's defects, or its summary if it has none.

    Defects are preferred because a summary also tells what is right with the work.
    """
    return "; ".join(f"{one.dimension}; {one.issue}" for one in round_.improvements) or round_.reasoning


def labels(round_: Round, thesaurus: Thesaurus) -> list[str]:
    """List the labels of the terms in a round, each once."""
    return list(dict.fromkeys(match.term.label for match in thesaurus.find(wording(round_))))


def dimension_for(words: str, dimensions: Collection[str], thesaurus: Thesaurus) -> str:
    """Map a model's name for a dimension to the rubric's. Returns `words` unless exactly one matches."""
    name = "_".join(words.lower().replace("-", " ").split())
    if name in dimensions:
        return name
    candidates = set()
    for match in thesaurus.find(words.replace("_", " ")):
        candidates.add(match.term.concept.removeprefix("judge-"))
        candidates.add(match.term.topic.replace(" ", "_"))
    meant = candidates.intersection(dimensions)
    return meant.pop() if len(meant) == 1 else words
