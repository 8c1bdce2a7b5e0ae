"""Build caches that spare a sandboxed run from compiling everything, yet never replace the judged code."""
