"""The program: command line, settings, wiring and HTTP server."""
