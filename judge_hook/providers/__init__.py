"""Models, a file per wire protocol, behind the interface in `base.py`."""
