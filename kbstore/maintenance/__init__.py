"""This package keeps stored analysis current as the rules change."""
