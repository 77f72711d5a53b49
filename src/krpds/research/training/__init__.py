"""Training of the selector, the decoder and TransD."""
