"""Name what a judge's words are about. This runs once the verdict is settled, so it cannot change one."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from judge_hook.audit.terms.thesaurus import Term, Thesaurus, built_in_terms, parse_terms
from judge_hook.config.terms import TermsConfig
from judge_hook.core.change import Files
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Round

VERDICTS = "judge-verdicts"


class Terms:
    def __init__(self, config: TermsConfig, policy: Files) -> None:
        self._config, self._policy = config, policy

    @cached_property
    def thesaurus(self) -> Thesaurus:
        return Thesaurus([*built_in_terms(), *self._own_terms()])

    def _own_terms(self) -> Iterator[Term]:
        for path in self._config.files:
            if (data := self._policy.read(posixpath.normpath(path))) is None:
                raise JudgeError(f"there is no term file {path}")
            concept = posixpath.splitext(posixpath.basename(path))[0]
            if not (terms := list(parse_terms(concept, data))):
                raise JudgeError(f"{path} lists no terms; it needs a line such as `synonyms:: slow, laggy`")
            yield from terms

    def thesaurus_for(self, text: str | None) -> Thesaurus:
        """With what terraphim-cli knows of this text (None: all that it knows), if it is switched on."""
        if not self._config.terraphim:
            return self.thesaurus
        from judge_hook.audit.terms.terraphim_cli import terms_of

        return Thesaurus([*terms_of(text), *self.thesaurus])

    def enrich(self, rounds: Sequence[Round], dimensions: Collection[str]) -> list[str]:
        """Fill each round's terms and name its defects' dimensions. A fault comes back as a note."""
        notes: list[str] = []
        if not (replied := [round_ for round_ in rounds if round_.verdict]):
            return notes
        try:
            try:
                thesaurus = self.thesaurus_for("\n".join(map(wording, replied)))
            except JudgeError as error:
                notes.append(f"only the built-in terms were matched: {error}")
                thesaurus = Thesaurus(built_in_terms())
            for round_ in replied:
                for defect in round_.improvements:
                    defect.dimension = dimension_for(defect.dimension, dimensions, thesaurus)
                round_.terms = labels(round_, thesaurus)
        except Exception as error:
            notes.append(f"no terms were matched: {type(error).__name__}: {error}")
        return notes


def wording(round_: Round) -> str:
    """The defects if there are any, since the reasoning also tells what is right with the work."""
    return "; ".join(f"{one.dimension}; {one.issue}" for one in round_.improvements) or round_.reasoning


def labels(round_: Round, thesaurus: Thesaurus) -> list[str]:
    return list(dict.fromkeys(term.label for term, _, _ in thesaurus.find(wording(round_))))


def dimension_for(words: str, dimensions: Collection[str], thesaurus: Thesaurus) -> str:
    """The rubric's name for what a model called `words`; unchanged unless exactly one fits."""
    if (name := "_".join(words.lower().replace("-", " ").split())) in dimensions:
        return name
    meant = {
        name
        for term, _, _ in thesaurus.find(words.replace("_", " "))
        for name in (term.concept.removeprefix("judge-"), term.topic.replace(" ", "_"))
        if name in dimensions
    }
    return meant.pop() if len(meant) == 1 else words
