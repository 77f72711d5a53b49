"""How large a graph file may be. Each limit is stated in docs/limits.md or docs/formats.md."""

MAX_FILE_BYTES = 2**30
MAX_UNPACKED_BYTES = 2**30  # all the parts of a zipped workbook, or the pages of a Parquet file
MAX_SHEET_CELLS = (
    50_000_000  # from A1 to the last cell that holds a value; the records of a JSON list by its keys
)
MAX_WORKBOOK_VALUES = 5_000_000  # filled cells, of which a few bytes can stand for any number
MAX_PARQUET_VALUES = 15_000_000
MAX_UNPACKED_CHARACTERS = 250_000_000  # in all the cells of a workbook or Parquet file
MAX_FOLDER_FILES = 10_000
MAX_ENTITY_CHARACTERS = 1_000  # what an XML entity stands for
MAX_LINE_CHARACTERS = 10_000_000  # not for .json, which is often one line
MAX_NESTING = 100
MAX_JOINED_KEY_CHARACTERS = 1_000
