from zabar.cli import main

main()
