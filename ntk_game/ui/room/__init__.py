"""The room, on the projector and on the students' phones."""
