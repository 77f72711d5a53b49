"""All that trains, evaluates or needs a corpus, with its own commands."""
