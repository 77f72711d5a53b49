"""Simpler systems to measure against."""
