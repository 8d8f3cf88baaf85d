"""A run as a story: what it was asked, thought and did, who let it, and what that cost.

`narrator` and `graph_steps` turn one event into a `Step`. `telling` puts the steps of a whole run
tree in order, and prints them below the `facts`.
"""
