"""What the sections of a monitoring report share."""
