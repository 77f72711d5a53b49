"""A seeded generator of conversations over invented graphs, from model-written material."""
