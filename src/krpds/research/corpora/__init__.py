"""Dialogue corpora: public ones, generated ones and users' own."""
