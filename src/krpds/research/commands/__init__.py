"""The commands that train and evaluate. Nothing heavy is imported until one runs."""
