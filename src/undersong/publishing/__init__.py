"""Turn a model and its assignments into the published result, and change what is published."""
