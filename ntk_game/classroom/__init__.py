"""A class in one room: its votes, its challenge and its shared chart, all in memory."""
