"""The query: its tree, the parser that builds one, the compiler that runs it, and its words."""
