"""CSV, TSV and the text files of loggers."""
