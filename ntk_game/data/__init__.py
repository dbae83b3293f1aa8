"""Tables, their encoding and their split into training and test rows."""
