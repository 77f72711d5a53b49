"""A conversation, turn by turn: what each message asks, its reply, and the state that it leaves."""
