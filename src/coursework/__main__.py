from coursework.cli import main

raise SystemExit(main())
