"""The trained decoder, which words facts in Chinese."""
