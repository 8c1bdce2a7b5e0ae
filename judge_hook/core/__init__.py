"""What every layer shares: records, reasons, changes, text, threads and processes."""
