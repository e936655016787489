"""What every layer shares: errors, files, specs, hashes, seeds and token counts."""
