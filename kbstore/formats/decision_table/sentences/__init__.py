"""Tables with one column of conditions, such as age > 18 AND region = north, and one of conclusions."""
