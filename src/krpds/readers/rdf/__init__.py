"""RDF in any syntax. Each file gives statements, and those of all the files give the records."""
