rules:
  unpinned-uses:
    config:
      policies:
        org/judge: ref-pin # the example follows the major version; all else is pinned by commit
        "*": hash-pin
