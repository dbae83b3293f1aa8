"""Networks, their linearizations and their kernels."""
