"""Keys, tokens, sentences and clauses: how text is cut up and compared."""
