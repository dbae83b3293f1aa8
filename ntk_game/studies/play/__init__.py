"""One run as it trains, and a few runs side by side."""
