"""What every page has: its address, its controls and the menu."""
