"""The records and protocols that plugins see. It imports nothing else of ours."""
