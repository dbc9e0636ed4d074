from mcpchan.cli import main

main()
