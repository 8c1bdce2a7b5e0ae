"""Find secrets in text, and mask them before the text is sent, shown or stored.

`finding.find_secrets` and `masking.mask` are the way in. Known formats are data, in shapes.txt.
"""
