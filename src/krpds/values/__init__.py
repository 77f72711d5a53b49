"""Numbers, units, dates, hours and contacts: the one reader of each."""
