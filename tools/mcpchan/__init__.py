"""The `mcpchan` command: builds, simulates, deploys and talks to the robot's firmware."""
