"""The game beside what a practitioner would try instead."""
