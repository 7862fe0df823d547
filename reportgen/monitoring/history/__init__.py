"""What a monitor keeps from run to run, in SQLite or PostgreSQL."""
