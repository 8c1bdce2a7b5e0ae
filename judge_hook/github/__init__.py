"""The gate on GitHub: events, the status, the comment, escalation and people's decisions."""

# Each run of the Action uploads its `verdicts.jsonl` as an artifact whose name starts so.
LOG_ARTIFACT_PREFIX = "judge-log-"
