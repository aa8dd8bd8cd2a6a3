"""The values of FEEL, and what its operators do with them."""
