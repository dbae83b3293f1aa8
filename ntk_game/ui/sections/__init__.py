"""The sections and special controls of the pages that show studies."""
