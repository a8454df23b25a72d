from aaramse.cli import main

main()
