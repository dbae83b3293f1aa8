"""How work gets done: one cache, one cost estimate and one pool of workers."""
