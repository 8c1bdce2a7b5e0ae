"""Calling models.

`base.py` holds what a wire protocol implements, and each protocol has a file.
`model.py` holds what the judges call. `pool.py` shows how the two are joined.
"""
