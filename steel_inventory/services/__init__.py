"""What people ask for. The command line, the page and the nodes all call these."""
