"""What people have accepted, and how it is recognised in later changes."""
