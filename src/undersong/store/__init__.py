"""All that is on disk: deliveries, stages, results, retention and migrations."""
