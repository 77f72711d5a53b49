"""An outside LLM, for wording or planning."""
