"""What a browser is sent, be it by the app or from a static site."""
