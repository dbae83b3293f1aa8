"""The paper's Algorithm 1: a game of three players."""
