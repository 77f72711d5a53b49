from krpds.cli.app import main

main()
