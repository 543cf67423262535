"""What every trained network shares: batches, the word table and the one training loop."""
