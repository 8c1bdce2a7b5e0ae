"""Measuring the judges: case sets, anchors and calibration. Every case goes through `gate.judge`."""
