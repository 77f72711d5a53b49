"""From the tables and triples that were read to records: their kinds, types, keys, links and names."""
