"""What Judge keeps: the log and the cache, under git's common directory."""

BACKTEST_LOG = "backtest.jsonl"  # apart from the gate's log, so that no push goes by its verdicts
