from jevweb.cli import main

main()
