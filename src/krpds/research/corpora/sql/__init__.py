"""Turn a corpus's SQL into the parser's frames."""
