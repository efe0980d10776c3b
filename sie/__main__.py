from sie.cli import main

main()
