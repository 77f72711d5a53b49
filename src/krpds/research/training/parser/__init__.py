"""Train the parser."""
