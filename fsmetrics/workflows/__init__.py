"""One function for each job. The command, the dashboard and the Python API all call these."""
