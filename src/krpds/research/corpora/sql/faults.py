"""Why a question gives no query frame."""


class Unsupported(Exception):
    """No frame can hold what it asks, so it teaches the parser to decline."""


class Unusable(Exception):
    """Its label cannot be trusted or placed, or other SQL might fit a frame, so it teaches nothing."""
