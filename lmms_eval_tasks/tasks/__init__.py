"""What a task is: its kind and variant, its items, the status of a reply, the metrics and the signature."""
