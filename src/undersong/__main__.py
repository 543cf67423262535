from undersong.cli.main import main

raise SystemExit(main())
