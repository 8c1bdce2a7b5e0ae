"""Reading what was judged: reports, marks and terms."""
