"""KRP-DS and its baselines, to be read beside the paper."""
