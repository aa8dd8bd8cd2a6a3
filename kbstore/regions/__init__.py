"""Questions about all possible cases: where rules overlap, where they conflict, and where none decides."""
