"""What comes from outside the process: files, sheets, archives, settings and signals."""
