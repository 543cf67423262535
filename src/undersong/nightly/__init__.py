"""What a night decides, and how a result is published or changed."""
