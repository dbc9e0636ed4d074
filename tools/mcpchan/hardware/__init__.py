"""What the PC knows about chips and parts, so that a wrong board file never reaches a robot."""
