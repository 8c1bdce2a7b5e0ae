"""Measuring the judges: `eval`, `calibrate` and batches."""
