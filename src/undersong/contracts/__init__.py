"""Check tables against the Great Expectations suites in `data_contracts/`."""
