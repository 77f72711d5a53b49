"""How large a graph file may be. Each limit is far above real use, and is stated in docs/limits.md."""

MAX_FILE_BYTES = 2**30
MAX_UNPACKED_BYTES = 2**30  # all the parts of a zipped workbook
MAX_SHEET_CELLS = 50_000_000  # from A1 to the last cell that holds a value
MAX_LINE_CHARACTERS = 10_000_000  # not for .json, which is often one line
MAX_NESTING = 100
MAX_JOINED_KEY_CHARACTERS = 1_000
