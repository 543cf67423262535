"""A topic's life: training, labelling, keywords, and its id in the ledger."""
