"""Prefect tasks: Parquet in, Parquet out."""
