"""Tables with a document a row, in CSV, JSONL or Parquet, and tables of what was found in them."""
