"""This package holds the published methods and studies. The default path loads none of them."""
