"""The Sample: joined and cleaned rows, what is known of them, and what can be asked of them."""
