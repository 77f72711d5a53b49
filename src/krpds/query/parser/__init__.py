"""The learned parser, which reads a message as a frame by pointing at marks and relations."""
