"""Commands that need no database. Each module has `main(argv)`, and none loads Django."""
