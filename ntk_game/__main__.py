import sys

from ntk_game.cli.main import main

sys.exit(main())
