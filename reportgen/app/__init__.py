"""A run from start to finish, and what else the commands and the Python interface do."""
