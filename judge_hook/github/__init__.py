"""Judge as a GitHub Action.

`state/` is pure: it turns what GitHub holds into what to judge and what to post. `api/` talks to GitHub and
the runner. `handlers/` joins the two, for each kind of event.
"""

# Each run of the Action uploads its `verdicts.jsonl` as an artifact whose name starts so.
LOG_ARTIFACT_PREFIX = "judge-log-"
