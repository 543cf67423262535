import pyarrow.parquet as pq


def files_with(folder, text):
    """Every file below `folder` that holds `text`, as bytes or in a table."""

    def holds(file):
        is_in_table = file.suffix == ".parquet" and text in str(pq.read_table(file).to_pydict())
        return is_in_table or text.encode() in file.read_bytes()

    return [file for file in folder.rglob("*") if file.is_file() and holds(file)]
