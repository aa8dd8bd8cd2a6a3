"""What the other rules of a table lead one to expect of a rule's conclusion."""
