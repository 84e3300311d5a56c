"""What programs do, one module for each family. `rules` explains the tables' patterns."""
