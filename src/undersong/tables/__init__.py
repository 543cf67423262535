"""Tables of any length: in parts, and in a scratch database."""
