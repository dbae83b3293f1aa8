"""The paper's network (4), and the closed forms that are true of it."""
