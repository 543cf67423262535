"""Stories: short-lived groups of posts about one event, found over every post."""
