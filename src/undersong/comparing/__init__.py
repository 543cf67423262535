"""A grid of models on one feed, and its leaderboard."""
