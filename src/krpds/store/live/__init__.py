"""A database that is asked at each turn. Only an index of its names is kept, to recognise them by."""
