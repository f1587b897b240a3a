from leprechaun.cli import main

main()
