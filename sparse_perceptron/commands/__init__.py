"""One module per group of commands. Each imports the heavy packages only when it runs."""
