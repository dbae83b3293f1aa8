"""One classifier, on its own: deciding with it, its file, and its report."""
