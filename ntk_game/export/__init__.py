"""Files that leave the app, each with the record that lets anyone compute it again."""
