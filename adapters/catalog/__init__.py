"""What is known of vendors' models and their prices."""
