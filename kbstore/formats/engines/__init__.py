"""What the exports to CLIPS and GoRules share."""
